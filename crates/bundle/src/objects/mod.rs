//! Checks custom resources against any CRDs, as kube-apiserver does on a create.

mod cel;
mod cel_functions;
mod cel_syntax;
mod cel_value;

use std::collections::BTreeMap;

use calicogen_core::schema::{Schema, metadata};
use calicogen_core::wording::{did_you_mean, listed, quoted};
use calicogen_core::{Diagnostic, Document, Layer, Report, go};
use serde_json::Value;

use crate::bundle::Bundle;
use crate::crd::{Crd, CrdVersion, KIND, text};
use crate::rules;

/// Checks each document that one of the bundle's CRDs defines, and returns their positions.
///
/// For them, this takes the place of whatever is later reported in the layer `crd`.
pub fn check_objects(bundle: &Bundle, documents: &[Document], report: &mut Report) -> Vec<usize> {
    let mut groups: BTreeMap<&str, BTreeMap<&str, &Crd>> = BTreeMap::new();
    for crd in bundle.crds() {
        groups.entry(crd.group()).or_default().insert(crd.kind(), crd);
    }
    let mut checker = Checker { schemas: BTreeMap::new(), rules: cel::Rules::new(), report };
    let mut checked = Vec::new();
    for (index, document) in documents.iter().enumerate() {
        let (group, version) = document.api_version().split_once('/').unwrap_or((document.api_version(), ""));
        let Some(kinds) = groups.get(group) else { continue };
        // Only the kinds that have built-in checks get a note about their placeholders.
        if !document.has_built_in_checks() {
            checker.report.judge_placeholders(document);
        }
        match kinds.get(document.kind_name()) {
            Some(crd) => {
                checker.check(document, crd, version);
                checker.report.settle(Layer::Crd, document);
                checked.push(index);
            }
            // The built-in schema still checks a Calico kind.
            None if document.calico_kind().is_some() => {}
            None => {
                let message = format!("none of the given CRDs defines {} in {group}", quoted(document.kind_name()));
                let help = did_you_mean(document.kind_name(), kinds.keys().copied());
                checker.report.raise(&rules::KIND_WITHOUT_CRD, document, "kind", message).help_if(help);
            }
        }
    }
    checked
}

struct Checker<'a> {
    /// By CRD and version, compiled on first use. `None` is a schema that has been reported as unusable.
    schemas: BTreeMap<(&'a str, &'a str), Option<Schema>>,
    rules: cel::Rules,
    report: &'a mut Report,
}

impl<'a> Checker<'a> {
    fn check(&mut self, document: &Document, crd: &'a Crd, version: &str) {
        let Some(version) = crd.version(version).filter(|version| version.is_served()) else {
            let message = format!("{} is not served in {}", crd.kind(), quoted(document.api_version()));
            let served = listed(crd.served_versions().iter().map(|name| format!("`{}/{name}`", crd.group())), "or");
            let help = (!served.is_empty()).then(|| format!("write {served}"));
            self.report.raise(&rules::VERSION_NOT_SERVED, document, "apiVersion", message).help_if(help);
            return;
        };
        if version.0["deprecated"] == true {
            let message = format!("{} is deprecated for {}", quoted(document.api_version()), crd.kind());
            let advice = Some(text(&version.0["deprecationWarning"])).filter(|advice| !advice.is_empty());
            self.report.raise(&rules::DEPRECATED_VERSION, document, "apiVersion", message).help_if(advice);
        }
        metadata::check(document, crd.is_namespaced(), self.report);
        let key = (crd.name(), version.name());
        let Some(schema) = self.schemas.entry(key).or_insert_with(|| compile(crd, version, self.report)) else {
            return;
        };
        let before = self.report.count();
        schema.check(document, None, self.report);
        let has_subresource = version.has_subresource("status");
        schema.check_name_and_status(document, has_subresource, self.report);
        let fits_schema = self.report.count() == before;
        let stored =
            if has_subresource { schema.stored(&document.value) } else { schema.root().normalised(&document.value) };
        self.rules.check(document, stored, version.schema(), fits_schema, self.report);
    }
}

fn compile(crd: &Crd, version: CrdVersion<'_>, report: &mut Report) -> Option<Schema> {
    let mut schema = version.schema().clone();
    translate_patterns(&mut schema);
    match Schema::from_openapi(&schema) {
        Ok(schema) => Some(schema),
        Err(error) => {
            let mut fault = Diagnostic::new(&rules::INVALID_CRD, format!("in version {}, {error}", version.name()));
            fault.resource = Some(format!("{KIND}/{}", crd.name()));
            report.push(fault);
            None
        }
    }
}

/// The API server reads each `pattern` of a schema as Go does, and our validator as the regex crate does.
fn translate_patterns(schema: &mut Value) {
    for (keyword, value) in schema.as_object_mut().into_iter().flatten() {
        match (keyword.as_str(), value) {
            ("pattern", Value::String(pattern)) if let Ok(translated) = go::translate_regex(pattern) => {
                *pattern = translated
            }
            ("properties", Value::Object(fields)) => fields.values_mut().for_each(translate_patterns),
            ("allOf" | "anyOf" | "oneOf", Value::Array(branches)) => branches.iter_mut().for_each(translate_patterns),
            ("items" | "additionalProperties" | "not", below) => translate_patterns(below),
            _ => {}
        }
    }
}
