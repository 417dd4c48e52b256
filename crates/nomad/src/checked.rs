//! A spec that has passed its checks.

use calicogen_core::{Diagnostic, Origin};
use serde_json::Value;

use crate::fault::Faults;
use crate::render::{self, File, Program};
use crate::secrets::SecretLines;
use crate::site::{Host, Site};
use crate::spec::Spec;
use crate::written::Written;
use crate::{plan, resolve};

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
    secret_lines: SecretLines,
}

/// Reads and checks a spec file. An error holds all findings, the warnings too.
pub fn read(name: &str, bytes: Vec<u8>) -> Result<Checked, Vec<Diagnostic>> {
    Checked::new(Written::read(name, bytes)?)
}

/// Checks a spec that came through a door: a map, the text of a file, or a list of those.
///
/// A list merges in order: maps deeply, and everything else replaced. A null in it sets nothing.
pub fn from_value(value: &Value) -> Result<Checked, Vec<Diagnostic>> {
    Checked::new(Written::from_value(value)?)
}

impl Checked {
    pub(crate) fn new(Written { spec, origin, secret_lines }: Written) -> Result<Self, Vec<Diagnostic>> {
        let encrypted = calicogen_core::ciphertext::diagnostics(&origin);
        if !encrypted.is_empty() {
            return Err(secret_lines.hide(encrypted));
        }
        let (site, faults) = resolve::resolve(&spec);
        let diagnostics = secret_lines.hide(faults.placed(&origin));
        match site {
            Some(site) => Ok(Self { spec, site, warnings: diagnostics, origin, secret_lines }),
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
        render::files(host, &plan::pinned(&self.spec, &self.site), program)
    }

    fn unknown(&self, name: &str, what: &str, known: &[&str], section: &str) -> Vec<Diagnostic> {
        let mut faults = Faults::default();
        resolve::is_known(name, what, known.iter().copied(), &[section], &mut faults);
        self.secret_lines.hide(faults.placed(&self.origin))
    }
}
