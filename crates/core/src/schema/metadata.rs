//! What the API server checks in every object's `metadata`.

use std::sync::LazyLock;

use serde_json::Value;

use super::json_schema::Depth;
use super::shape::Shape;
use super::violation::Checker;
use crate::calico::annotations;
use crate::calico::document::{Document, Provenance};
use crate::calico::field::Field;
use crate::calico::names::{self, NameCheck, NameError};
use crate::codes::schema as rules;
use crate::text::report::Report;
use crate::text::wording::quoted;

/// The shape of `metadata`.
pub fn shape() -> &'static Shape {
    static SHAPE: LazyLock<Shape> = LazyLock::new(|| Shape::parse(include_str!("metadata.json")).unwrap_or_default());
    &SHAPE
}

/// Reports what the API server would refuse in the metadata of a custom resource.
pub fn check(document: &Document, namespaced: bool, report: &mut Report) {
    check_common(document, report);
    let metadata = document.metadata();
    check_name(document, &metadata.get("name"), "name", names::check_subdomain, report);
    let check_prefix = |prefix: &str| names::check_subdomain(&with_dash_masked(prefix));
    check_name(document, &metadata.get("generateName"), "name prefix", check_prefix, report);
    if namespaced {
        check_namespace(document, report);
    }
    check_labels(document, report);
}

/// A name prefix may end in a dash. The API server allows for that by putting one letter in place of its last two bytes.
fn with_dash_masked(prefix: &str) -> String {
    let kept = prefix.strip_suffix('-').and_then(|rest| rest.get(..rest.len().checked_sub(1)?));
    kept.map_or_else(|| prefix.to_owned(), |kept| format!("{kept}a"))
}

/// Like [`check`], for a kind whose rules for names are not known, such as a Role.
pub fn check_foreign(document: &Document, report: &mut Report) {
    check_common(document, report);
    if matches!(document.name(), "." | "..") || document.name().contains(['/', '%']) {
        let message = format!("{} cannot be a name: it would be part of a URL", quoted(document.name()));
        report.raise(&rules::INVALID_NAME, document, "metadata.name", message);
    }
    check_namespace(document, report);
    check_labels(document, report);
}

fn check_common(document: &Document, report: &mut Report) {
    let metadata = document.metadata();
    if let Some(value) = metadata.value().filter(|value| !is_plain(value)) {
        let mut checker = Checker::new(document, None, report);
        checker.walk_top_field("metadata", value, shape());
        checker.validate(shape(), Depth::All, &shape().normalised(value), &["metadata"]);
    }
    let readable = metadata.value().is_none_or(Value::is_object);
    if readable && !metadata.get("name").is_set() && !metadata.get("generateName").is_set() {
        report.raise(&rules::MISSING_FIELD, document, "metadata.name", "the object has no name");
    }
    check_annotations(document, report);
    check_finalizers(document, &metadata.get("finalizers"), report);
    check_owners(document, &metadata.get("ownerReferences"), report);
}

fn check_finalizers(document: &Document, finalizers: &Field<'_>, report: &mut Report) {
    for finalizer in finalizers.items() {
        if let Some(Err(error)) = finalizer.as_str().map(names::check_qualified) {
            invalid_name(document, &finalizer, "finalizer", &error, report);
        }
    }
    if ["orphan", "foregroundDeletion"].iter().all(|name| finalizers.as_list().iter().any(|item| item == name)) {
        let message = "the finalizers `orphan` and `foregroundDeletion` exclude each other";
        report.raise(&rules::MALFORMED_VALUE, document, finalizers, message);
    }
}

fn check_owners(document: &Document, owners: &Field<'_>, report: &mut Report) {
    let mut controller = None;
    for owner in owners.items() {
        let required = ["apiVersion", "kind", "name", "uid"].map(|key| owner.get(key));
        for field in required.iter().filter(|field| field.is("")) {
            let message = format!("an owner's `{}` cannot be empty", field.name());
            report.raise(&rules::MISSING_FIELD, document, field, message);
        }
        let mut refuse = |key, message| {
            report.raise(&rules::MALFORMED_VALUE, document, owner.get(key), message);
        };
        let api_version = owner.get("apiVersion");
        if api_version.as_str().is_some_and(|text| text.ends_with('/') || text.matches('/').count() > 1) {
            refuse("apiVersion", "`apiVersion` is `VERSION` or `GROUP/VERSION`");
        }
        if api_version.is("v1") && owner.get("kind").is("Event") {
            refuse("kind", "an Event cannot be an owner");
        }
        // The API server drops an exact repeat before it counts.
        if owner.get("controller").is_true() && *controller.get_or_insert(owner.value()) != owner.value() {
            refuse("controller", "only one owner can be the controller");
        }
    }
}

/// Whether the metadata holds the usual four fields with their types, and so needs no validator.
fn is_plain(metadata: &Value) -> bool {
    let plain = |(key, value): (&String, &Value)| match key.as_str() {
        "name" | "namespace" => value.is_string(),
        "labels" | "annotations" => value.as_object().is_some_and(|map| map.values().all(Value::is_string)),
        _ => false,
    };
    metadata.as_object().is_some_and(|map| map.iter().all(plain))
}

/// Reports a field that is not empty and that `check` refuses as a `what`.
fn check_name(document: &Document, field: &Field<'_>, what: &str, check: NameCheck, report: &mut Report) {
    if let Some(Err(error)) = field.non_empty_str().map(check) {
        invalid_name(document, field, what, &error, report);
    }
}

fn invalid_name(document: &Document, field: &Field<'_>, what: &str, error: &NameError, report: &mut Report) {
    let text = field.as_str().unwrap_or_default();
    let tidied = text.to_lowercase().replace(['_', ' '], "-");
    let help = names::check_label(&tidied).is_ok().then(|| format!("write {}", quoted(&tidied)));
    let message = format!("{} cannot be a {what}: {error}", quoted(text));
    report.raise(&rules::INVALID_NAME, document, field, message).help_if(help);
}

fn check_namespace(document: &Document, report: &mut Report) {
    check_name(document, &document.metadata().get("namespace"), "namespace", names::check_label, report);
}

fn check_labels(document: &Document, report: &mut Report) {
    let labels = document.metadata().get("labels");
    for (key, value) in labels.as_map().into_iter().flatten() {
        if let Err(error) = names::check_qualified(key) {
            let message = format!("{} cannot be a label's key: {error}", quoted(key));
            report.raise(&rules::INVALID_LABEL, document, labels.get(key), message).at_key();
        } else if let Some((text, Err(error))) = value.as_str().map(|text| (text, names::check_label_value(text))) {
            let automatic = key == "name" && text == document.name() && document.provenance == Provenance::Rendered;
            let message = format!("{} cannot be the value of the label {}: {error}", quoted(text), quoted(key));
            let help = "each entry's name is also its `name` label: shorten it, or set `labels: {name: ...}`";
            report.raise(&rules::INVALID_LABEL, document, labels.get(key), message).help_if(automatic.then_some(help));
        }
    }
}

fn check_annotations(document: &Document, report: &mut Report) {
    for (field, message) in annotations::faults(&document.metadata().get("annotations")) {
        report.raise(&rules::INVALID_ANNOTATION, document, field, message).at_key();
    }
}
