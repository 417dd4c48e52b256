//! The fields that say where the policies and pods of a question come from.

use std::borrow::Cow;
use std::io;

use serde::Deserialize;
use serde_json::Value;

use super::checks::Checks;
use super::context::Context;
use super::error::Result;
use super::input::Input;
use super::omitted::Used;
use crate::policy::{self, State};
use crate::{Document, Project};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct PolicySource {
    #[serde(rename = "..checks")]
    pub checks: Checks,
    /// A cluster is read only if `kubeconfig` or `context` names one.
    #[cfg(feature = "cluster")]
    #[serde(rename = "..connection")]
    pub connection: super::cluster::Connection,
    pub staged: bool,
}

impl PolicySource {
    /// The pods and policies of the cluster and the inputs, which must have no errors.
    pub(crate) fn state(&self, context: &mut Context) -> Result<State> {
        let live = self.live(context)?;
        if live.is_none() {
            self.checks.require()?;
        }
        let state = self.state_with(None, &live.unwrap_or_default(), context)?;
        context.require_valid().map(|()| state)
    }

    /// The same with `more` inputs after the others. It must not be used if the context has errors.
    pub(crate) fn state_with(
        &self,
        more: Option<(&str, &Input)>,
        live: &[Document],
        context: &mut Context,
    ) -> Result<State> {
        Ok(self.load(more, |_| live.into(), context)?.0)
    }

    /// Like [`Self::state_with`], without the live objects that `apply --prune` of these inputs would delete.
    #[cfg(feature = "cluster")]
    pub(crate) fn pruned_state(
        &self,
        more: Option<(&str, &Input)>,
        live: &[Document],
        context: &mut Context,
    ) -> Result<State> {
        // What the inputs still hold comes back with them.
        let kept = |project: &Project| {
            let name = project.settings.name.as_deref().unwrap_or_default();
            live.iter().filter(|object| !calicogen_cluster::is_pruned_by(&object.value, name)).cloned().collect()
        };
        let (state, is_named) = self.load(more, kept, context)?;
        if !is_named && !context.has_errors() {
            use crate::cluster::{HOW_TO_NAME, PRUNE_NEEDS_NAME};
            return Err(super::error::Error::Usage(format!("{PRUNE_NEEDS_NAME}; {HOW_TO_NAME}")));
        }
        Ok(state)
    }

    /// Also says whether the inventory has a name.
    fn load<'a>(
        &self,
        more: Option<(&str, &Input)>,
        live: impl FnOnce(&Project) -> Cow<'a, [Document]>,
        context: &mut Context,
    ) -> Result<(State, bool)> {
        let (inputs, reading) = self.checks.read_with(more, &[])?;
        context.stage("reading");
        let (checked, state) = policy::load_over(inputs, &self.checks.overrides(), live, self.staged);
        Ok((state, context.record(reading, checked, Used::Policy).project.settings.name.is_some()))
    }

    /// A source for [`Self::state_with`] that has other inputs.
    pub(crate) fn with_checks(&self, checks: Checks) -> Self {
        Self { checks, staged: self.staged, ..Self::default() }
    }

    /// The files and the cluster, for people.
    pub(crate) fn names(&self) -> Vec<String> {
        let files = self.checks.inventory.iter().flat_map(Input::paths).map(|path| crate::load::name_of(path));
        let cluster = cfg_select! {
            feature = "cluster" => { match (&self.connection.context, &self.connection.kubeconfig) {
                (Some(context), _) => Some(format!("the cluster of the context {context}")),
                (None, file) => file.as_ref().map(|file| format!("the cluster of {}", file.display())),
            } }
            _ => { None }
        };
        files.chain(cluster).collect()
    }

    /// Whether standard input is among the inputs.
    pub(crate) fn reads_stdin(&self) -> bool {
        self.checks.inventory.as_ref().is_some_and(Input::reads_stdin)
    }

    /// The objects of the cluster, if one is named.
    #[cfg_attr(not(feature = "cluster"), allow(unused_variables, reason = "this build reaches no cluster"))]
    pub(crate) fn live(&self, context: &Context) -> Result<Option<Vec<Document>>> {
        #[cfg(feature = "cluster")]
        if self.connection.is_named() {
            let cluster = self.connection.connect(context)?;
            context.stage("reading the cluster");
            return Ok(Some(policy::fetch(&cluster)?));
        }
        Ok(None)
    }
}

/// What `write` writes, for an answer in JSON: as data if `is_json`, and else as text.
pub(crate) fn written(is_json: bool, write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> io::Result<Value> {
    let mut bytes = Vec::new();
    write(&mut bytes)?;
    Ok(if is_json { serde_json::from_slice(&bytes)? } else { String::from_utf8_lossy(&bytes).into() })
}
