//! Diagnostics as a SARIF 2.1.0 log, for code scanning.

use std::collections::BTreeSet;

use calicogen_core::Label;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::full_message;
use crate::pipeline::pretty_json;
use crate::rules::{self, Rule};
use crate::{Diagnostic, VERSION};

const UNSAFE_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// One run, with the rules that fired and their explanations.
pub fn sarif(diagnostics: &[Diagnostic]) -> String {
    sarif_of(diagnostics, ".")
}

/// Like [`sarif`]. Code scanning refuses a result without a location, so one that is about no file, such as a finding
/// about a flag, stands at the top of `input`.
pub fn sarif_of(diagnostics: &[Diagnostic], input: &str) -> String {
    let codes: BTreeSet<&str> = diagnostics.iter().map(|diagnostic| diagnostic.code).collect();
    let rules: Vec<Value> = codes.into_iter().filter_map(rules::find).map(descriptor).collect();
    pretty_json(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "calicogen", "version": VERSION, "rules": rules}},
            "columnKind": "unicodeCodePoints",
            "results": diagnostics.iter().map(|diagnostic| result(diagnostic, input)).collect::<Vec<_>>(),
        }],
    }))
}

fn descriptor(rule: &Rule) -> Value {
    json!({
        "id": rule.code,
        "shortDescription": {"text": rule.summary},
        "help": {"text": rule.explanation, "markdown": rule.explanation},
        "defaultConfiguration": {"level": rule.severity},
        "properties": {"tags": [rule.layer]},
    })
}

fn result(diagnostic: &Diagnostic, input: &str) -> Value {
    let file = diagnostic.file.as_deref().unwrap_or(input);
    let mut primary = location(Some(file), diagnostic.line.or(Some(1)), diagnostic.column.or(Some(1)));
    if let Some(resource) = &diagnostic.resource {
        primary["logicalLocations"] = json!([{"fullyQualifiedName": resource, "kind": "resource"}]);
    }
    let mut result = json!({
        "ruleId": diagnostic.code,
        "level": diagnostic.severity,
        "message": {"text": full_message(diagnostic)},
        "locations": [primary],
    });
    if !diagnostic.labels.is_empty() {
        result["relatedLocations"] = diagnostic.labels.iter().enumerate().map(related_location).collect();
    }
    result
}

fn related_location((id, Label { place, message }): (usize, &Label)) -> Value {
    let mut related = location(place.file.as_deref(), place.line, place.column);
    related["id"] = id.into();
    related["message"] = json!({"text": message});
    related
}

fn location(file: Option<&str>, line: Option<u32>, column: Option<u32>) -> Value {
    let Some(file) = file else { return json!({}) };
    let path = utf8_percent_encode(file.strip_prefix("./").unwrap_or(file), UNSAFE_IN_PATH);
    let scheme = if file.starts_with('/') { "file://" } else { "" };
    let mut physical = json!({"artifactLocation": {"uri": format!("{scheme}{path}")}});
    if let (Some(line), Some(column)) = (line, column) {
        physical["region"] = json!({"startLine": line, "startColumn": column});
    }
    json!({"physicalLocation": physical})
}
