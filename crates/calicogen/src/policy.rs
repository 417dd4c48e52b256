//! Questions about what the policies allow: all of [`calicogen_policy`], and the way into it from inputs.

use calicogen_core::check::{self, Report};
pub use calicogen_policy::*;

use crate::{Checked, Document, Inputs, Layer, Overrides, rules};

/// Reads inputs for questions, on top of the objects of a `live` cluster. With errors, the state must not be used.
///
/// Lints and `expect` are left out: one that fails is a reason to ask, not to refuse an answer.
pub fn load(inputs: Inputs, overrides: &Overrides, live: &[Document], staged: bool) -> (Checked, State) {
    let mut report = Report::default();
    let project = inputs.load(overrides, rules::all(), &mut report);
    check::run(&project, rules::all().iter().filter(|rule| rule.layer != Layer::Lint), &mut report);
    let mut state = State::read(&project, live, &mut report);
    state.settings.staged = staged;
    (Checked { diagnostics: report.finish(&project.settings.checks), project }, state)
}

/// The objects of a cluster that verdicts depend on.
#[cfg(feature = "cluster")]
pub fn fetch(cluster: &calicogen_cluster::Cluster) -> Result<Vec<Document>, calicogen_cluster::Error> {
    let kinds: Vec<_> = LIVE_KINDS.iter().map(|live| (live.api_version, live.kind)).collect();
    Ok(cluster.list_live(&kinds)?.into_iter().map(Document::unwritten).collect())
}
