//! Checks a document against a schema.

use std::borrow::Cow;

use serde_json::Value;

use super::definition::Schema;
use super::json_schema::Depth;
use super::violation::Checker;
use crate::calico::document::Document;
use crate::codes::Version;
use crate::text::report::Report;

impl Schema {
    /// Reports what the API server would refuse on a create, apart from CEL rules and [`super::metadata::check`].
    ///
    /// `version` is the Calico version that a built-in schema stands for: a field or value that it lacks is then looked
    /// up in the other releases.
    pub fn check(&self, document: &Document, version: Option<Version>, report: &mut Report) {
        let mut checker = Checker::new(document, version, report);
        let Some(object) = document.value.as_object() else { return };
        checker.walk_object(object, &self.root);
        let as_stored = checker.found_nulls || self.defaults_matter;
        let value = if as_stored { Cow::Owned(self.stored(&document.value)) } else { Cow::Borrowed(&document.value) };

        // Each field of `spec` has a validator of its own, so that only the fields in use are ever compiled.
        checker.validate(&self.root, Depth::Object, &value, &[]);
        for (name, field) in value.get("spec").and_then(Value::as_object).into_iter().flatten() {
            if let Some(shape) = self.spec().property(name) {
                checker.validate(shape, Depth::All, field, &["spec", name]);
            }
        }
    }

    /// Reports what [`Schema::check`] leaves out because no Calico kind needs it: limits on the name, and `status`.
    ///
    /// With a status subresource the server discards `status` on a create, though only after refusing unknown fields.
    pub fn check_name_and_status(&self, document: &Document, has_subresource: bool, report: &mut Report) {
        let mut checker = Checker::new(document, None, report);
        for key in ["metadata", "status"] {
            let (Some(shape), Some(value)) = (self.root.property(key), document.value.get(key)) else { continue };
            if key == "status" {
                checker.walk_top_field(key, value, shape);
            }
            if value.is_object() && !(key == "status" && has_subresource) {
                checker.validate(shape, Depth::All, &shape.normalised(value), &[key]);
            }
        }
    }
}
