//! Turns manifests into the shortest inventory that renders them.

mod data_file;
mod nodes;
mod shorthands;

pub use self::data_file::{Keeping, data_file};
pub use nodes::add_nodes;

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use crate::calico::document::{Document, Provenance};
use crate::calico::kind::Kind;
use crate::calico::names;
use crate::codes::{Release, Version};
use crate::inventory::render::{self, Defaults, SECTIONS, Section};
use crate::text::diagnostic::Diagnostic;
use crate::text::origin::Origin;
use crate::text::report::Report;
use crate::text::{placeholder, yaml};

/// The fields of `metadata` that a server writes.
const BOOKKEEPING: [&str; 8] = [
    "uid",
    "resourceVersion",
    "generation",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
    "managedFields",
    "selfLink",
];
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// The inventory that renders these documents, apart from the `name` label, nulls, status and a server's bookkeeping.
///
/// Each entry is rendered again and compared. An object that no section gives back exactly, such as a policy without
/// a namespace or a second Installation, goes under `manifests` as it is.
pub fn inventory<'a>(documents: impl IntoIterator<Item = &'a Document>, version: Option<Version>) -> Value {
    let documents = documents.into_iter().filter(|document| document.provenance != Provenance::Implied);
    let objects: Vec<Document> = documents.map(|document| Document::unwritten(as_written(&document.value))).collect();
    let namespace = usual_namespace(&objects);
    let defaults = Defaults {
        version: version.unwrap_or_else(|| Release::NEWEST.into()),
        namespace: namespace.unwrap_or("default"),
        implies_installation: false,
    };

    let mut sections: BTreeMap<Kind, Value> = BTreeMap::new();
    let mut manifests = Vec::new();
    for object in &objects {
        if place(object, defaults, &mut sections).is_none() {
            manifests.push(object.value.clone());
        }
    }

    let mut inventory = Map::new();
    inventory.extend(version.map(|version| ("version".to_owned(), version.to_string().into())));
    inventory.extend(namespace.map(|namespace| ("namespace".to_owned(), namespace.into())));
    inventory
        .extend(SECTIONS.iter().filter_map(|section| Some((section.key.to_owned(), sections.remove(&section.kind)?))));
    if !manifests.is_empty() {
        inventory.insert("manifests".into(), manifests.into());
    }
    inventory.into()
}

/// An inventory as a file for people to edit.
pub fn to_yaml(inventory: &Value) -> String {
    placeholder::escape(&yaml::write_compact(inventory))
}

/// Adds the object to its section, if an entry there gives it back.
fn place(object: &Document, defaults: Defaults<'_>, sections: &mut BTreeMap<Kind, Value>) -> Option<()> {
    let kind = object.calico_kind()?;
    let section = Section::of(kind)?;
    let key = match object.namespace() {
        Some(namespace) if namespace != defaults.namespace => format!("{namespace}/{}", object.name()),
        _ => object.name().to_owned(),
    };
    let is_taken = |written: &Value| kind.has_single_section() || written.get(&key).is_some();
    if sections.get(&section.kind).is_some_and(is_taken) {
        return None;
    }
    let gives_back = |entry: &Value| {
        let written = if kind.has_single_section() { entry.clone() } else { json!({ &key: entry }) };
        renders_as(&json!({ section.key: written }), object, defaults)
    };
    let spec = || object.spec().as_map().cloned().unwrap_or_default();
    let (flat, rest) = shorthands::flatten(kind, spec());
    let short = Some(entry(object, kind, flat, rest)).filter(gives_back);
    let entry = short.or_else(|| Some(entry(object, kind, Map::new(), spec())).filter(gives_back))?;
    if kind.has_single_section() {
        sections.insert(section.kind, if entry == json!({}) { true.into() } else { entry });
    } else {
        sections.entry(section.kind).or_insert_with(|| json!({}))[key] = entry;
    }
    Some(())
}

/// An entry with the object's metadata, these flat keys and this `spec`.
fn entry(object: &Document, kind: Kind, flat: Map<String, Value>, spec: Map<String, Value>) -> Value {
    let mut entry = Map::new();
    let name = object.name();
    if kind.has_single_section() && (name != "default" || kind == Kind::ImageSet) {
        entry.insert("name".into(), name.into());
    }
    if kind.is_staged() {
        entry.insert("staged".into(), true.into());
    }
    let mut labels = object.metadata().get("labels").as_map().cloned().unwrap_or_default();
    labels.retain(|key, value| key != "name" || value != name);
    if names::check_label_value(name).is_err() {
        // The name is too long to be its own label.
        let shortened: String = name.chars().take(63).collect();
        labels.entry("name").or_insert_with(|| shortened.trim_end_matches(['-', '.']).into());
    }
    let annotations = object.metadata().get("annotations").as_map().cloned().unwrap_or_default();

    let filled = |(key, map): (&str, Map<String, Value>)| (!map.is_empty()).then(|| (key.to_owned(), map.into()));
    entry.extend([("labels", labels), ("annotations", annotations)].into_iter().filter_map(filled));
    entry.extend(flat);
    entry.extend(filled(("spec", spec)));
    entry.into()
}

fn renders_as(inventory: &Value, object: &Document, defaults: Defaults<'_>) -> bool {
    let mut report = Report::default();
    let rendered = render::render(&mut Origin::new([].into(), inventory.into()), defaults, &mut report);
    let is_clean = !report.finish(&BTreeMap::new()).iter().any(Diagnostic::is_error);
    is_clean && matches!(rendered.as_slice(), [only] if comparable(&only.value) == comparable(&object.value))
}

/// An object without the `name` label, and without maps that mean the same when they are absent.
fn comparable(object: &Value) -> Value {
    let mut object = object.clone();
    if let Some(labels) = object.pointer_mut("/metadata/labels").and_then(Value::as_object_mut) {
        labels.shift_remove("name");
    }
    for holder in ["/metadata", ""] {
        if let Some(map) = object.pointer_mut(holder).and_then(Value::as_object_mut) {
            map.retain(|_, value| *value != json!({}));
        }
    }
    object
}

/// An object without nulls, status and what a server or a controller wrote into its metadata.
fn as_written(object: &Value) -> Value {
    let mut object = object.clone();
    drop_nulls(&mut object);
    if let Some(map) = object.as_object_mut() {
        map.shift_remove("status");
    }
    if let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut) {
        if let Some(annotations) = metadata.get_mut("annotations").and_then(Value::as_object_mut) {
            annotations.shift_remove(LAST_APPLIED);
        }
        if let Some(finalizers) = metadata.get_mut("finalizers").and_then(Value::as_array_mut) {
            let is_calicos = |name: &str| name.contains("tigera.io/") || name.contains("projectcalico.org/");
            finalizers.retain(|finalizer| !finalizer.as_str().is_some_and(is_calicos));
        }
        metadata.retain(|key, value| !BOOKKEEPING.contains(&key.as_str()) && *value != json!([]));
    }
    object
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(map) => {
            map.retain(|_, value| !value.is_null());
            map.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// The namespace that most entries are in, if naming it once is shorter than naming it in each key.
fn usual_namespace(objects: &[Document]) -> Option<&str> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for namespace in objects.iter().filter(|object| object.calico_kind().is_some()).filter_map(Document::namespace) {
        *counts.entry(namespace).or_default() += 1;
    }
    let total: usize = counts.values().sum();
    counts
        .into_iter()
        .find(|&(namespace, count)| namespace != "default" && count > 1 && 2 * count > total)
        .map(|(namespace, _)| namespace)
}
