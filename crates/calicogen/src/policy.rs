//! Questions about what the policies allow: all of [`calicogen_policy`], and the way into it from inputs.

use std::borrow::Cow;

use calicogen_core::{Project, Provenance, Report};
pub use calicogen_policy::*;

use crate::{Checked, Document, Inputs, Layer, Overrides, rules};

/// Reads inputs for questions, on top of the objects of a `live` cluster. With errors, the state must not be used.
///
/// Lints and `expect` are left out: one that fails is a reason to ask, not to refuse an answer.
pub fn load(inputs: Inputs, overrides: &Overrides, live: &[Document], staged: bool) -> (Checked, State) {
    load_over(inputs, overrides, |_| live.into(), staged)
}

/// Like [`load`], where the live objects that count depend on the inputs.
pub(crate) fn load_over<'a>(
    inputs: Inputs,
    overrides: &Overrides,
    live: impl FnOnce(&Project) -> Cow<'a, [Document]>,
    staged: bool,
) -> (Checked, State) {
    let mut report = Report::default();
    let project = inputs.load(overrides, rules::all(), &mut report);
    let mut state = State::check_and_read(&project, Layer::Calico, &live(&project), &mut report);
    state.settings.staged = staged;
    (Checked { diagnostics: report.finish(&project.settings.checks), project }, state)
}

/// How many manifests are of kinds that no verdict depends on.
pub fn manifests_passed_over(checked: &Checked) -> usize {
    irrelevant_manifests(checked).count()
}

/// The manifests of kinds that no verdict depends on.
pub fn irrelevant_manifests(checked: &Checked) -> impl Iterator<Item = &Document> {
    let manifests = checked.project.documents.iter().filter(|document| document.provenance == Provenance::Manifest);
    manifests.filter(|document| !read::is_read(document))
}

/// The objects of a cluster that verdicts depend on.
#[cfg(feature = "cluster")]
pub fn fetch(cluster: &calicogen_cluster::Cluster) -> Result<Vec<Document>, calicogen_cluster::Error> {
    Ok(cluster.list_live(LIVE_KINDS)?.into_iter().map(Document::unwritten).collect())
}
