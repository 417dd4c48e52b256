//! The fields that take the inputs from Hiera or from Ansible's variables.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use calicogen_core::checks::Incomplete;
use calicogen_core::codes::adjusted_severity;
use calicogen_core::codes::inventory::NO_INPUT;
use calicogen_core::inventory::data::{self, Facts, Given, Parts};
use serde::Deserialize;

use super::error::{Error, Result};
use crate::net::Cidr;
use crate::wording::{first_few, quoted};
use crate::{Diagnostic, Inputs, Release, Version, rules};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct DataSource {
    pub hiera: Option<PathBuf>,
    pub lookup_key: Option<String>,
    /// By dotted name.
    pub fact: BTreeMap<String, String>,
    pub facts: Option<PathBuf>,
    pub ansible_inventory: Vec<PathBuf>,
    pub playbook_dir: Option<PathBuf>,
    pub host: Option<String>,
    /// Ansible is asked only once, however often the inputs are read.
    #[serde(skip)]
    pub found: OnceCell<Vec<(Vec<String>, Given)>>,
}

/// The same `paths` in another checkout. One that leads out of it could name the same file in both, and so hide a change.
pub(super) fn in_checkout(folder: &Path, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let leads_out = |path: &&PathBuf| path.is_absolute() || path.components().any(|part| part == Component::ParentDir);
    if let Some(path) = paths.iter().find(leads_out) {
        let path = path.display();
        return Err(Error::Usage(format!("with `base`, name {path} by a relative path that has no `..`")));
    }
    Ok(paths.iter().map(|path| folder.join(path)).collect())
}

impl DataSource {
    /// Whether the inputs come from data files.
    pub fn is_given(&self) -> bool {
        self.hiera.is_some() || !self.ansible_inventory.is_empty()
    }

    /// The same node or hosts, with the data files of the checkout in `folder`.
    pub(super) fn in_folder(&self, folder: &Path) -> Result<Self> {
        Ok(Self {
            hiera: in_checkout(folder, self.hiera.as_slice())?.pop(),
            ansible_inventory: in_checkout(folder, &self.ansible_inventory)?,
            playbook_dir: in_checkout(folder, self.playbook_dir.as_slice())?.pop().or(Some(folder.to_owned())),
            lookup_key: self.lookup_key.clone(),
            fact: self.fact.clone(),
            facts: self.facts.clone(),
            host: self.host.clone(),
            found: OnceCell::new(),
        })
    }

    /// What the class or the role gets: once, or once for each set of hosts that get the same.
    fn each(&self) -> Result<&[(Vec<String>, Given)]> {
        if let Some(found) = self.found.get() {
            return Ok(found);
        }
        let found = if self.is_given() { self.read()? } else { Vec::new() };
        Ok(self.found.get_or_init(|| found))
    }

    /// The same, with the hosts' names if there are several sets. Without data files it is one entry that has nothing.
    pub(crate) fn by_hosts(&self) -> Result<Vec<(Option<String>, Option<&Given>)>> {
        Ok(match self.each()? {
            several @ [_, _, ..] => {
                several.iter().map(|(hosts, given)| (Some(first_few(hosts, 3)), Some(given))).collect()
            }
            one => vec![(None, one.first().map(|(_, given)| given))],
        })
    }

    /// What the class or the role gets, where all hosts must get the same.
    pub(super) fn one(&self) -> Result<Option<&Given>> {
        match self.each()? {
            [] => Ok(None),
            [(_, given)] => Ok(Some(given)),
            several => {
                let hosts =
                    first_few(several.iter().filter_map(|(hosts, _)| hosts.first()).map(|host| quoted(host)), 5);
                Err(Error::Usage(format!(
                    "the role's variables differ between the hosts {hosts}: name one with --host"
                )))
            }
        }
    }

    fn read(&self) -> Result<Vec<(Vec<String>, Given)>> {
        let refused = |diagnostic| Ok(vec![(Vec::new(), Given::refused(vec![diagnostic]))]);
        let pairs = self.fact.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let facts = match Facts::new(self.facts.as_deref().map(crate::data::file).transpose()?, pairs) {
            Ok(facts) => facts,
            Err(diagnostic) => return refused(*diagnostic),
        };
        if let Some(config) = &self.hiera {
            if !self.ansible_inventory.is_empty() {
                return Err(Error::Usage("`hiera` and `ansible_inventory` exclude each other".to_owned()));
            }
            return Ok(vec![(Vec::new(), crate::data::hiera::given(config, &facts, self.lookup_key.as_deref())?)]);
        }
        let (playbook_dir, host) = (self.playbook_dir.as_deref().unwrap_or(Path::new("")), self.host.as_deref());
        let found = crate::data::ansible::given(&self.ansible_inventory, playbook_dir, host, &facts)?;
        if found.is_empty() {
            let who =
                host.map_or_else(|| "no host has a".to_owned(), |host| format!("the host {} has no", quoted(host)));
            let help = "if group_vars lies beside the playbook, name that folder with --playbook-dir";
            return refused(Diagnostic::new(&NO_INPUT, format!("{who} variable `calicogen_...`")).help(help));
        }
        Ok(found)
    }
}

/// The objects that are known in full, with the findings about the others.
pub(super) fn inputs_of(given: &Given, release: Option<Version>, live_pools: &[Cidr]) -> Inputs {
    let mut parts = Parts::of(given, live_pools);
    for diagnostic in Incomplete::check(&parts, release, rules::all()).diagnostics {
        parts.known.add_refusal(diagnostic);
    }
    parts.known
}

/// The data files that were checked each by itself.
#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct CheckedDataFiles {
    pub(crate) files: usize,
    pub(crate) resources: usize,
    /// The newest that any of them names.
    pub(crate) release: Option<Release>,
}

/// Checks the data files among `inputs` for what each shows by itself, and leaves the findings in their place.
pub(crate) fn check_data_files(inputs: &mut Inputs, release: Option<Version>) -> CheckedDataFiles {
    let files = inputs.take_data_files();
    let (mut all, mut named) = (Incomplete::default(), None);
    for given in files.iter().flat_map(|file| data::alone(file, &files)) {
        let parts = Parts::alone(&given);
        let Incomplete { diagnostics, resources, checks } = Incomplete::check(&parts, release, rules::all());
        all.diagnostics.extend(diagnostics);
        all.resources += resources;
        named = named.max(parts.version.map(|version| version.release()));
        // One level's `checks` hold for the others too.
        all.checks.extend(checks);
        inputs.start_with(parts.known);
    }
    for found in all.diagnostics {
        let severity = adjusted_severity(found.code, found.severity, &all.checks);
        severity.into_iter().for_each(|severity| inputs.add_refusal(Diagnostic { severity, ..found.clone() }));
    }
    if !files.is_empty() {
        // Without it there would be an error that nothing was given.
        inputs.add_data(data::no_manifests());
    }
    CheckedDataFiles { files: files.len(), resources: all.resources, release: named }
}
