//! The values of variables and ConfigMaps, which the API server takes only as text.

use crate::calico::document::Document;
use crate::calico::field::Field;
use crate::calico::manifest_install::{CalicoNode, is_configuration, is_endpoint};
use crate::calico::project::Project;
use crate::checks::check::{Check, ProjectReporter};
use crate::codes::schema::WRONG_TYPE;
use crate::text::wording::type_of;

pub(super) const CHECKS: &[Check] = &[Check::project(&WRONG_TYPE, check)];

fn check(project: &Project, report: &mut ProjectReporter) {
    for document in project.documents.iter().filter(|document| is_endpoint(document) || is_configuration(document)) {
        document.root().get("data").entries().for_each(|(_, field)| expect_text(document, &field, "ConfigMap", report));
    }
    for node in CalicoNode::all(&project.documents) {
        let values = node.container.get("env").items().map(|entry| entry.get("value"));
        values.for_each(|field| expect_text(node.document, &field, "variable", report));
    }
}

fn expect_text(document: &Document, field: &Field<'_>, holder: &str, report: &mut ProjectReporter) {
    if let Some(value) = field.value().filter(|value| !value.is_string()) {
        let help = if value.is_object() || value.is_array() { "start it with `|`" } else { "put it in quotes" };
        report.add(document, field, format!("a {holder} takes text, and this is {}", type_of(value))).help(help);
    }
}
