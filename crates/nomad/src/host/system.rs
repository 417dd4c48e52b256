//! Running the host's tools. No shell is involved.

use std::fs::File;
use std::io;
use std::process::Command;
use std::time::Duration;

use calicogen_host::process;
use serde::de::DeserializeOwned;

/// How long one tool may run. A tool that hangs would keep the lock, and so stop every later repair.
const TIME_LIMIT: Duration = Duration::from_secs(60);

/// Why the host could not be read or changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum Error {
    #[error("`{program}` is not installed; it is in the package {}", package_of(program))]
    NotInstalled { program: &'static str },

    #[error("`{command}` failed: {complaint}{}", hint(complaint))]
    Failed { command: String, complaint: String },

    #[error("cannot {action}: {cause}{}", hint(&cause.to_string()))]
    Io { action: String, cause: io::Error },
}

impl Error {
    pub(super) fn io(action: impl Into<String>) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action: action.into(), cause }
    }
}

fn package_of(program: &str) -> &'static str {
    match program {
        "ip" | "bridge" => "iproute2",
        "firewall-cmd" => "firewalld",
        "nft" => "nftables",
        _ => "iptables",
    }
}

fn hint(complaint: &str) -> &'static str {
    if complaint.contains("not permitted") || complaint.contains("Permission denied") { "; run as root" } else { "" }
}

/// Keeps the timer, keepalived and a person from changing one network namespace at once, until it is dropped.
pub(super) fn lock() -> Result<File, Error> {
    let namespace = File::open("/proc/self/ns/net").map_err(Error::io("open the network namespace"))?;
    namespace.lock().map_err(Error::io("lock the network namespace"))?;
    Ok(namespace)
}

/// Runs a tool and returns what it printed.
pub(super) fn run(program: &'static str, arguments: &[impl AsRef<str>], input: &str) -> Result<String, Error> {
    let arguments: Vec<&str> = arguments.iter().map(AsRef::as_ref).collect();
    let command = format!("{program} {}", arguments.join(" ")).trim_end().to_owned();
    // cron and some sudo rules leave these folders out.
    let search_path = std::env::var("PATH").unwrap_or_else(|_| "/usr/bin:/bin".to_owned()) + ":/usr/sbin:/sbin";
    let mut tool = Command::new(program);
    tool.args(&arguments).env("PATH", search_path);
    let output = process::run_piped(tool, input.into(), TIME_LIMIT).map_err(|cause| match cause.kind() {
        io::ErrorKind::NotFound => Error::NotInstalled { program },
        _ => Error::io(format!("run `{command}`"))(cause),
    })?;
    let complaint = match output.status {
        Some(status) if status.success() => return Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        Some(_) => String::from_utf8_lossy(&output.stderr).trim().to_owned(),
        None => format!("it did not finish in {} s", TIME_LIMIT.as_secs()),
    };
    Err(Error::Failed { command, complaint })
}

/// Runs a tool that prints JSON.
pub(super) fn json<T: DeserializeOwned>(program: &'static str, arguments: &[&str]) -> Result<T, Error> {
    serde_json::from_str(&run(program, arguments, "")?)
        .map_err(|cause| Error::io(format!("read the output of `{program} {}`", arguments.join(" ")))(cause.into()))
}
