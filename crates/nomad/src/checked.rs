//! A spec that has passed its checks.

use calicogen_core::{Diagnostic, Origin};
use indexmap::IndexMap;
use serde_json::Value;

use crate::parsed::ParsedSpec;
use crate::render::{self, File, Program};
use crate::reporter::Reporter;
use crate::resolve;
use crate::site::{Host, Site};
use crate::spec::Spec;

/// A spec without errors, and the site that it describes.
#[derive(Debug, Clone)]
pub struct Checked {
    /// The spec as it was written.
    pub spec: Spec,
    /// What follows from it.
    pub site: Site,
    /// What is legal, but risky.
    pub warnings: Vec<Diagnostic>,
    origin: Origin,
}

/// Reads and checks a spec file. An error holds all findings, the warnings too.
pub fn read(name: &str, bytes: Vec<u8>) -> Result<Checked, Vec<Diagnostic>> {
    Checked::new(ParsedSpec::read(name, bytes)?)
}

/// Checks a spec that came through a door: a map, the text of a file, or a list of those.
///
/// A list merges in order: maps deeply, and everything else replaced. A null in it sets nothing.
pub fn from_value(value: &Value) -> Result<Checked, Vec<Diagnostic>> {
    Checked::new(ParsedSpec::from_value(value)?)
}

impl Checked {
    pub(crate) fn new(ParsedSpec { spec, origin }: ParsedSpec) -> Result<Self, Vec<Diagnostic>> {
        let encrypted = calicogen_core::ciphertext::diagnostics(&origin);
        if !encrypted.is_empty() {
            return Err(encrypted);
        }
        let (site, reporter) = resolve::resolve(&spec);
        let diagnostics = reporter.into_diagnostics(&origin);
        match site {
            Some(site) => Ok(Self { spec, site, warnings: diagnostics, origin }),
            None => Err(diagnostics),
        }
    }

    /// The site as the agent or ingress host `name` sees it.
    pub fn host(&self, name: &str) -> Result<Host<'_>, Vec<Diagnostic>> {
        let known: Vec<&str> = self.site.host_names().collect();
        self.site.host(name).ok_or_else(|| self.unknown(name, "host", &known, "hosts"))
    }

    /// Refuses a name that is none of the spec's networks.
    pub fn require_network(&self, name: &str) -> Result<(), Vec<Diagnostic>> {
        let known: Vec<&str> = self.spec.networks.keys().map(String::as_str).collect();
        if known.contains(&name) { Ok(()) } else { Err(self.unknown(name, "network", &known, "networks")) }
    }

    /// Every file that `host` needs. The spec's copy comes first, since `up` removes conflists that it does not name.
    pub fn files(&self, host: &Host, program: &Program) -> Vec<File> {
        render::files(host, &pinned(&self.spec, &self.site), program)
    }

    fn unknown(&self, name: &str, what: &str, known: &[&str], section: &str) -> Vec<Diagnostic> {
        let mut reporter = Reporter::default();
        resolve::is_known(name, what, known.iter().copied(), &[section], &mut reporter);
        reporter.into_diagnostics(&self.origin)
    }
}

/// `spec` with every slot, slot size and id as `site` has it.
pub(crate) fn pinned(spec: &Spec, site: &Site) -> Spec {
    let mut spec = spec.clone();
    for network in &site.networks {
        if let Some(written) = spec.networks.get_mut(&network.name) {
            written.slot_size = Some(network.slot_size);
            written.vni = Some(network.vni);
        }
    }
    for (name, host) in &mut spec.hosts {
        let open = site.networks.iter().filter(|network| host.pinned_slot(&network.name).is_none());
        let slots: Vec<_> = open.filter_map(|network| Some((&network.name, network.members.get(name)?.slot))).collect();
        for (network, slot) in slots {
            if *host.slot.get_or_insert(slot) != slot {
                host.network_slots.get_or_insert_with(IndexMap::new).insert(network.clone(), slot);
            }
        }
    }
    if let (Some(written), Some(ingress)) = (&mut spec.ingress, &site.ingress)
        && !ingress.hosts.is_empty()
    {
        written.router_id = Some(ingress.router_id.into());
    }
    spec
}
