//! A spec that has passed its checks.

use calicogen_core::typed::{self, Typed};
use calicogen_core::{Diagnostic, Origin};
use serde_json::{Map, Value};

use crate::fault::{self, Faults};
use crate::render::{self, File, Program};
use crate::site::{Host, Site};
use crate::spec::Spec;
use crate::{plan, resolve};

/// What diagnostics call a spec that came through a door as text.
const TEXT: &str = "<spec>";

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
    Checked::new(typed::read(name, bytes).map_err(fault::without_secrets)?)
}

/// Checks a spec that came through a door: a map, the text of a file, or a list of those.
///
/// A list merges in order: maps deeply, and everything else replaced. A null in it sets nothing.
pub fn from_value(value: &Value) -> Result<Checked, Vec<Diagnostic>> {
    let parts = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let parts: Vec<&Value> = parts.iter().filter(|part| !value.is_array() || sets_something(part)).collect();
    // Alone, a part keeps its lines, and its own word on what is missing.
    match parts[..] {
        [Value::String(text)] => return read(TEXT, text.as_str().into()),
        [part] if !value.is_array() => return Checked::new(typed::from_value(part)?),
        _ => {}
    }
    let mut merged = Spec::default().to_value();
    for part in parts {
        match part.as_str() {
            Some(text) => merge(&mut merged, &typed::read::<Spec>(TEXT, text.into())?.value.to_value()),
            None => merge(&mut merged, part),
        }
    }
    Checked::new(typed::from_value(&merged)?)
}

fn sets_something(value: &Value) -> bool {
    value.as_object().map_or(!value.is_null(), |map| map.values().any(sets_something))
}

fn merge(base: &mut Value, overlay: &Value) {
    let Some(entries) = overlay.as_object() else { return base.clone_from(overlay) };
    if !base.is_object() {
        *base = Value::Object(Map::new());
    }
    for (key, value) in entries.iter().filter(|(_, value)| sets_something(value)) {
        merge(&mut base[key], value);
    }
}

impl Checked {
    pub(crate) fn new(Typed { value: spec, origin }: Typed<Spec>) -> Result<Self, Vec<Diagnostic>> {
        let (site, faults) = resolve::resolve(&spec);
        let diagnostics = faults.placed(&origin);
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
        render::files(host, &plan::pinned(&self.spec, &self.site), program)
    }

    fn unknown(&self, name: &str, what: &str, known: &[&str], section: &str) -> Vec<Diagnostic> {
        let mut faults = Faults::default();
        resolve::is_known(name, what, known.iter().copied(), &[section], &mut faults);
        faults.placed(&self.origin)
    }
}
