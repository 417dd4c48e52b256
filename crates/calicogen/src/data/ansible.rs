//! Asks Ansible for an inventory's hosts and groups, and reads their files under group_vars and host_vars.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use calicogen_core::inventory::data::ansible::{self, Sources};
use calicogen_core::inventory::data::{Facts, Given, Hosts, Owner};
use calicogen_host::process::{self, Stderr};

use super::read::{Error, Result, file};
use crate::load::ReadError;
use crate::wording::{did_you_mean, quoted};

/// A dynamic inventory may ask a cloud.
const TIME_LIMIT: Duration = Duration::from_secs(300);
/// Ansible takes the first of these that exists.
const EXTENSIONS: [&str; 4] = ["", ".yml", ".yaml", ".json"];

/// What the role gets on `host`, or on each host that has variables for it. Hosts that get the same stand together.
pub(crate) fn given(
    inventories: &[PathBuf],
    playbook_dir: &Path,
    host: Option<&str>,
    facts: &Facts,
) -> Result<Vec<(Vec<String>, Given)>> {
    let (mut sources, mut folders) = (Sources::default(), Vec::new());
    for inventory in inventories {
        let metadata = fs::metadata(inventory).map_err(|source| ReadError { path: inventory.clone(), source })?;
        let own = if metadata.is_dir() { entries(inventory)? } else { vec![inventory.clone()] };
        for path in own.iter().filter(|path| path.is_file()) {
            sources.inventory.push(file(path)?);
        }
        folders.push(if metadata.is_dir() { inventory } else { inventory.parent().unwrap_or(Path::new("")) });
    }
    let real = |folder: &Path| Path::new(".").join(folder).canonicalize().ok();
    if folders.last().is_none_or(|last| real(last) != real(playbook_dir)) {
        folders.push(playbook_dir);
    }

    let hosts = list(inventories)?;
    let all = hosts.names();
    let names: Vec<&str> = match host.map(|host| all.get(host).ok_or(host)) {
        Some(Ok(host)) => vec![host],
        Some(Err(host)) => {
            let near = did_you_mean(host, all.iter().copied()).map(|near| format!("; {near}"));
            return Err(Error::NoSuchHost(quoted(host), near.unwrap_or_default()));
        }
        None => all.iter().copied().collect(),
    };
    let owners: BTreeSet<Owner<'_>> = names.iter().flat_map(|name| hosts.owners(name)).collect();
    for folder in folders {
        let mut files = Vec::new();
        for &owner in &owners {
            for path in files_of(&folder.join(owner.folder()), owner.name())? {
                files.push((owner, file(&path)?));
            }
        }
        sources.folders.push(files);
    }

    let config = OnceCell::new();
    let merges_maps = || config.get_or_init(merges_maps).as_ref().is_ok_and(|&merges| merges);
    let found = ansible::given(&hosts, &names, sources, facts, &merges_maps);
    config.into_inner().transpose()?;
    Ok(found.into_iter().map(|(names, given)| (names.into_iter().map(str::to_owned).collect(), given)).collect())
}

fn list(inventories: &[PathBuf]) -> Result<Hosts> {
    const PROGRAM: &str = "ansible-inventory";
    let mut command = Command::new(PROGRAM);
    command.args(["--list", "--export"]);
    for inventory in inventories {
        command.arg("--inventory").arg(Path::new(".").join(inventory));
    }
    // The files are read here, which gives their lines and needs no vault password.
    command.env("ANSIBLE_VARS_ENABLED", "").env("ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED", "true");
    serde_json::from_slice(&run(PROGRAM, command)?)
        .map_err(|_| Error::Ansible(PROGRAM, "it printed no inventory".into()))
}

/// Whether Ansible's `hash_behaviour` is `merge`.
fn merges_maps() -> Result<bool> {
    const PROGRAM: &str = "ansible-config";
    let mut command = Command::new(PROGRAM);
    command.args(["dump", "--only-changed"]);
    let is_it = |line: &str| line.starts_with("DEFAULT_HASH_BEHAVIOUR(") && line.ends_with("= merge");
    Ok(String::from_utf8_lossy(&run(PROGRAM, command)?).lines().any(is_it))
}

fn run(program: &'static str, mut command: Command) -> Result<Vec<u8>> {
    command.stdin(Stdio::null()).env("ANSIBLE_NOCOLOR", "true").env("ANSIBLE_FORCE_COLOR", "false");
    command.env("ANSIBLE_VERBOSITY", "0").env("ANSIBLE_ASK_VAULT_PASS", "false");
    let output =
        process::run(command, TIME_LIMIT, Stderr::Capture).map_err(|error| Error::NoAnsible(program, error))?;
    match output.status {
        Some(status) if status.success() => Ok(output.stdout),
        Some(_) => {
            // Ansible quotes the lines around a fault, which may hold a password.
            let said = String::from_utf8_lossy(&output.stderr);
            let is_message = |line: &&str| {
                ["[WARNING]", "[ERROR]", "ERROR", "Origin: /"].iter().any(|start| line.starts_with(start))
            };
            let messages: Vec<&str> = said.lines().filter(is_message).map(without_quotation).collect();
            Err(Error::Ansible(program, messages.join("\n")))
        }
        None => Err(Error::Ansible(program, format!("it did not end in {} seconds", TIME_LIMIT.as_secs()))),
    }
}

/// One of Ansible's messages, up to where it starts to quote a line of an INI inventory.
fn without_quotation(message: &str) -> &str {
    let Some((_, cause)) = message.split_once("ini' plugin:").or_else(|| message.split_once("ini plugin:")) else {
        return message;
    };
    let length = [", got:", "'", "\""].iter().filter_map(|mark| cause.find(mark)).min().unwrap_or(cause.len());
    message[..message.len() - cause.len() + length].trim_end()
}

/// The files of one group or host, in the order that Ansible reads them.
fn files_of(folder: &Path, name: &str) -> Result<Vec<PathBuf>> {
    let mut candidates = EXTENSIONS.iter().map(|extension| folder.join(format!("{name}{extension}")));
    match candidates.find(|path| !name.starts_with('/') && path.exists()) {
        Some(path) if path.is_dir() => files_under(&path),
        found => Ok(found.into_iter().collect()),
    }
}

fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in entries(folder)? {
        let extension = path.extension().map(|extension| format!(".{}", extension.to_string_lossy()));
        if path.is_dir() && extension.is_none() {
            files.extend(files_under(&path)?);
        } else if path.is_file() && EXTENSIONS.contains(&extension.unwrap_or_default().as_str()) {
            files.push(path);
        }
    }
    Ok(files)
}

/// What a folder holds, by name, without hidden files and backups.
fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
    let mut names: Vec<std::ffi::OsString> = listed.map_err(|source| ReadError { path: folder.to_owned(), source })?;
    names.retain(|name| !name.as_encoded_bytes().starts_with(b".") && !name.as_encoded_bytes().ends_with(b"~"));
    names.sort();
    Ok(names.into_iter().map(|name| folder.join(name)).collect())
}
