//! What the API server does with unknown fields when the client does not ask it to be strict: it drops them.

use serde_json::Value;

use super::definition::Schema;
use super::shape::{Shape, Type};
use super::violation::Checker;
use crate::calico::document::Document;
use crate::codes::{Severity, Version};
use crate::text::path::Path;
use crate::text::report::Report;

impl Schema {
    /// Takes the unknown fields out of a document's `spec`, with a warning for each.
    pub(crate) fn prune(&self, document: &mut Document, version: Version, report: &mut Report) {
        let mut spec = document.value["spec"].clone();
        let mut checker = Checker::new(document, Some(version), report);
        prune(&mut spec, self.spec(), &"spec".into(), &mut checker);
        document.value["spec"] = spec;
    }
}

fn prune(value: &mut Value, shape: &Shape, path: &Path, checker: &mut Checker<'_>) {
    match (value, shape.items()) {
        (Value::Array(items), Some(of_item)) => {
            items.iter_mut().enumerate().for_each(|(index, item)| prune(item, of_item, &path.join(index), checker));
        }
        // A map in the place of anything else is refused.
        (Value::Object(map), _) if shape.type_() == Type::Object => map.retain(|key, value| {
            let path = path.join(key.as_str());
            match shape.under(key) {
                Some(inner) => prune(value, inner, &path, checker),
                None if shape.open => {}
                None => {
                    checker.unknown_field(&path, key, shape).severity(Severity::Warning);
                    return false;
                }
            }
            true
        }),
        _ => {}
    }
}
