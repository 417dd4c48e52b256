//! The operation that lists images.

use super::manifests::answer;
use super::{Outcome, Request};
use crate::images::{self, Selection};

/// The references that the cluster pulls. `inventory`, `all` and `operator_version` are optional.
pub(super) fn list(request: &Request<'_>) -> Outcome {
    let operator_version: Option<String> = request.get("operator_version")?;
    let selection = Selection { all: request.flag("all")?, operator_version: operator_version.as_deref() };
    let inputs = request.has("inventory").then(|| request.inputs("inventory"));
    answer(images::check(inputs, &request.overrides()?), |checked| {
        Ok(images::references(checked, selection)?.into_iter().map(|reference| reference.image).collect())
    })
}
