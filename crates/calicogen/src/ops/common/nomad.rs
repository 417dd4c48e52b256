//! The fields that give a Nomad spec and pick a host in it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::context::Context;
use super::error::{Error, Result};
use super::fields::parsed;
use crate::load;
use crate::nomad::render::Program;
use crate::nomad::site::Host;
use crate::nomad::{self, Checked, host, rules};

/// The CLI names a file, and the protocol carries a map, the text of a file, or a list of those.
#[derive(Debug, Deserialize)]
#[serde(from = "Value")]
pub enum Spec {
    Path(PathBuf),
    Data(Value),
}

impl From<Value> for Spec {
    fn from(data: Value) -> Self {
        Self::Data(data)
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Site {
    pub spec: Option<Spec>,
    /// This machine, unless given.
    pub host: Option<String>,
    #[serde(deserialize_with = "parsed")]
    pub program: Program,
}

impl Site {
    /// Reads and checks the spec, which must be given and have no errors.
    pub(crate) fn valid(&self, context: &mut Context) -> Result<Checked> {
        let checked = match self.spec.as_ref().ok_or(Error::Missing("spec"))? {
            Spec::Path(path) => nomad::read(&load::name_of(path), load::bytes(path)?),
            Spec::Data(data) => nomad::from_value(data),
        };
        let mut checked = checked.map_err(Error::Invalid)?;
        context.diagnostics.append(&mut checked.warnings);
        Ok(checked)
    }

    /// Like [`Site::valid`], for work on the running host, which may be limited to one `network`.
    pub(crate) fn valid_on_host(&self, network: Option<&str>, context: &mut Context) -> Result<Checked> {
        let checked = self.valid(context)?;
        // The host's copy of the spec does not say which plugins it has.
        context.diagnostics.retain(|warning| warning.code != rules::CNI_VERSION.code);
        network.map(|name| checked.require_network(name)).transpose().map_err(Error::Invalid)?;
        Ok(checked)
    }

    pub(crate) fn host<'a>(&self, checked: &'a Checked) -> Result<Host<'a>> {
        let name = self.host.clone().map_or_else(|| host::own_name(&checked.site), Ok)?;
        checked.host(&name).map_err(Error::Invalid)
    }
}

/// What was changed in a host's kernel, or in a dry run would be.
#[derive(Debug, Serialize)]
pub struct HostChanges {
    pub changed: bool,
    pub summary: String,
    /// One line for each change.
    pub changes: Vec<String>,
}

impl HostChanges {
    /// `heading` starts the summary if anything changed.
    pub(crate) fn new(outcome: host::Outcome, heading: &str, context: &mut Context) -> Self {
        let host::Outcome { changes, diagnostics } = outcome;
        context.diagnostics.extend(diagnostics);
        let changed = !changes.is_empty();
        Self { changed, summary: format!("{}{}", if changed { heading } else { "" }, changes.join("; ")), changes }
    }
}
