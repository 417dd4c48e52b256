//! An inventory's `manifests`: other objects, rendered as they are written.

use std::sync::LazyLock;

use super::convert::Converter;
use crate::calico::document::{Document, Provenance};
use crate::calico::kind::Kind;
use crate::codes::{Version, input};
use crate::schema::{Schema, Shape, metadata};
use crate::text::node::Node;
use crate::text::origin::Origin;
use crate::text::path::Path;
use crate::text::report::Report;
use crate::text::secret;

pub(super) fn render(section: &Origin, version: Version, report: &mut Report, into: &mut Vec<Document>) {
    let node = section.node();
    // A map lets a later inventory replace or remove one object by its key.
    let is_keyed = node.as_map().is_some() && node.entry("kind").is_none();
    if node.as_list().is_none() && !is_keyed && node.as_bool() != Some(false) {
        let message = format!("`manifests` takes a list of objects, and this is {}", node.describe());
        report.invalid(section, message).help("start each object with `- `");
    }
    let keyed = section.entries().map(|(_, origin)| origin).filter(|_| is_keyed);
    for origin in section.items().chain(keyed.filter(|origin| origin.node().as_bool() != Some(false))) {
        add(origin, version, report, into);
    }
}

/// Adds one object, or the items of a `List`.
fn add(origin: Origin, version: Version, report: &mut Report, into: &mut Vec<Document>) {
    let node = origin.node();
    if node.get("kind").and_then(Node::as_str) == Some("List") && node.entry("items").is_some() {
        origin.get("items").iter().for_each(|items| render(items, version, report, into));
    } else if node.as_map().is_some() {
        into.push(object(origin, version, report));
    } else {
        let message = format!("a manifest is a map, and this is {}", node.describe());
        report.invalid(&origin, message);
    }
}

fn object(origin: Origin, version: Version, report: &mut Report) -> Document {
    static TEXTS: LazyLock<Shape> = LazyLock::new(|| {
        Shape::parse(r#"{"type": "object", "additionalProperties": {"type": "string"}}"#).unwrap_or_default()
    });
    let text = |key| origin.node().get(key).and_then(Node::as_str).unwrap_or_default();
    let schema = Kind::of(text("apiVersion"), text("kind")).and_then(|kind| Schema::of(version.release(), kind));
    let holds_texts = matches!(text("kind"), "Secret" | "ConfigMap");

    let earlier = report.count();
    let value = Converter::new(&origin, report).map(origin.node(), |this, key, node| {
        let shape = match key {
            "metadata" => Some(metadata::shape()),
            "data" | "stringData" if holds_texts => Some(&*TEXTS),
            _ => schema.and_then(|schema| schema.root().property(key)),
        };
        this.value(node, shape)
    });
    let document = Document::new(value, origin, Provenance::PassedThrough);
    if holds_texts {
        for key in ["data", "stringData"] {
            if document.value.get(key).is_some_and(|data| !data.is_object() && !data.is_null()) {
                let message = format!("`{key}` takes a map from keys to texts");
                report
                    .raise(&input::INVALID_VALUE, &document, key, message)
                    .help("a key needs a colon and a space after it");
            }
            let names =
                document.value.get(key).and_then(|data| data.as_object()).into_iter().flat_map(|data| data.keys());
            for name in names.filter(|name| document.is_secret() && !secret::is_valid_key(name)) {
                let message = format!("a key of `{key}` may hold only letters, digits, `-`, `_` and `.`");
                let finding =
                    report.raise(&input::INVALID_VALUE, &document, Path::from(key).join(name.as_str()), message);
                finding.help_if(name.contains(':').then_some("a key needs a colon and a space after it"));
            }
            for (_, field) in document.root().get(key).entries().filter(|(_, field)| field.as_str().is_none()) {
                let message = format!("each value of `{key}` must be text");
                report.raise(&input::INVALID_VALUE, &document, field, message).help("write it in quotes");
            }
        }
    }
    report.name_resource_since(earlier, &document);
    document
}
