//! `validate --crds`: the usual checks, with the given CRDs in place of the built-in schemas.

use calicogen_bundle::Bundle;

use crate::{Checked, Inputs, Overrides, Provenance, pipeline};

/// Like [`crate::check`], with `crds` as the judge of the layer `crd` for every kind that they define.
pub fn check(inputs: Inputs, overrides: &Overrides, crds: &Bundle) -> Checked {
    let mut judged = Vec::new();
    let mut checked = pipeline::check_after(inputs, overrides, |project, report| {
        judged = calicogen_bundle::check_objects(crds, &project.documents, report);
    });
    // Whatever their kind, these have been checked, and so are not among the manifests that were passed over.
    for index in judged {
        let document = &mut checked.project.documents[index];
        if document.calico_kind().is_none() {
            document.provenance = Provenance::PassedThrough;
        }
    }
    checked
}
