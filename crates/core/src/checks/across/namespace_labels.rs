//! Selectors that name a namespace through a label that the namespace does not have.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use crate::calico::document::Document;
use crate::calico::field::Field;
use crate::calico::project::Project;
use crate::calico::selector::{Operator, Selector};
use crate::checks::check::{Check, ProjectReporter};
use crate::codes::policy_lints as codes;
use crate::text::wording::quoted;

pub(super) const CHECKS: &[Check] = &[Check::project(&codes::NAMESPACE_LACKS_LABEL, namespace_lacks_label)];

/// The labels under which every namespace has its name.
const NAME_LABELS: [&str; 2] = ["kubernetes.io/metadata.name", "projectcalico.org/name"];

fn namespace_lacks_label(project: &Project, report: &mut ProjectReporter) {
    let is_namespace = |document: &&Document| document.is("v1", "Namespace");
    let namespaces: FxHashMap<&str, &Document> =
        project.documents.iter().filter(is_namespace).map(|namespace| (namespace.name(), namespace)).collect();
    if namespaces.is_empty() {
        return;
    }
    let labels = namespaces.values().flat_map(|namespace| namespace.metadata().get("labels").entries());
    let mut in_use: FxHashSet<(String, String)> =
        labels.filter_map(|(key, value)| Some((key.to_owned(), value.as_str()?.to_owned()))).collect();
    for (_, workload) in project.section("workloads").iter().flat_map(|section| section.entries()) {
        let labels = workload.node().get("namespace_labels").and_then(|labels| labels.as_map()).unwrap_or_default();
        in_use
            .extend(labels.iter().filter_map(|label| Some((label.key.to_string(), label.value.as_str()?.to_owned()))));
    }

    for policy in project.documents.iter().filter(|document| document.kind_name().ends_with("NetworkPolicy")) {
        for_each_selector(&policy.spec(), &mut |selector| {
            for test @ (key, value) in &tested_labels(selector) {
                let Some(namespace) = namespaces.get(value.as_str()) else { continue };
                if !NAME_LABELS.contains(&key.as_str()) && !in_use.contains(test) {
                    let message =
                        format!("no namespace in the input has the label {}", quoted(&format!("{key}: {value}")));
                    report
                        .add(policy, selector, message)
                        .label(namespace.place("metadata.name"), "this one does not")
                        .help("select it by `kubernetes.io/metadata.name`, which every namespace has, or give it the label");
                }
            }
        });
    }
}

/// Visits the namespace selectors in a policy of any API.
fn for_each_selector<'a>(field: &Field<'a>, visit: &mut impl FnMut(&Field<'a>)) {
    match field.value() {
        Some(Value::Array(_)) => field.items().for_each(|item| for_each_selector(&item, visit)),
        _ if matches!(field.name(), "namespaceSelector" | "namespaces") => visit(field),
        _ => field.entries().for_each(|(_, inner)| for_each_selector(&inner, visit)),
    }
}

/// Each key and value that a selector compares, in Calico's syntax or as a Kubernetes LabelSelector.
fn tested_labels(selector: &Field<'_>) -> Vec<(String, String)> {
    let mut tests = Vec::new();
    let mut add = |key: &str, value: &str| tests.push((key.to_owned(), value.to_owned()));
    if let Some(Ok(parsed)) = selector.as_str().map(Selector::parse) {
        parsed.any_part(&mut |part| {
            match part {
                Selector::Compare { key, operator: Operator::Equals | Operator::NotEquals, value } => add(key, value),
                Selector::In { key, values, .. } => values.iter().for_each(|value| add(key, value)),
                _ => {}
            }
            false
        });
    }
    for (key, value) in selector.get("matchLabels").entries() {
        add(key, value.as_str().unwrap_or_default());
    }
    for expression in selector.get("matchExpressions").items() {
        for value in expression.get("values").items() {
            add(expression.get("key").as_str().unwrap_or_default(), value.as_str().unwrap_or_default());
        }
    }
    tests
}
