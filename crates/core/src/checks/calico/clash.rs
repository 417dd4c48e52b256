//! The finding for two fields that rule each other out.

use crate::calico::Resource;
use crate::calico::field::Field;
use crate::checks::check::Reporter;
use crate::text::report::Finding;

/// Reports `field` as ruled out by `other`, and shows both.
pub(super) fn clash<'r>(
    resource: &Resource,
    report: &'r mut Reporter,
    field: &Field,
    other: &Field,
) -> &'r mut Finding {
    let message = format!("`{}` cannot be combined with `{}`", field.name(), other.name());
    let label = format!("`{}` is set here", other.name());
    report.add(resource.document, field, message).label(resource.document.place(other), label)
}
