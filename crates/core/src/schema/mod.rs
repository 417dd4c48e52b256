//! What kube-apiserver checks from a CRD's schema: fields, types, enums, bounds, patterns, formats and list types.

mod builtin;
mod formats;
mod json_schema;
pub mod metadata;
mod shape;
mod structure;
mod violation;

use std::borrow::Cow;

use serde_json::Value;

pub use builtin::releases_where;
pub use shape::{Shape, Type};

use crate::calico::document::Document;
use crate::codes::{Severity, Version, schema as rules};
use crate::text::path::Path;
use crate::text::report::Report;
use json_schema::Depth;
use structure::Walk;

/// Why a CRD's schema cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("the schema cannot be used: {0}")]
pub struct SchemaError(String);

/// The schema of one kind in one release, or of one version of any CRD.
#[derive(Debug)]
pub struct Schema {
    root: Shape,
    /// Whether a default can decide a verdict, as under `oneOf`. In the built-in schemas it cannot, which saves a copy.
    defaults_matter: bool,
}

impl Schema {
    /// The schema of a CRD version, from its `openAPIV3Schema`. CEL rules are not part of it.
    pub fn from_openapi(openapi: &Value) -> Result<Self, SchemaError> {
        let root = Shape::parse(&openapi.to_string())?;
        root.parse_all()?;
        json_schema::compile(&root, Depth::All)?;
        Ok(Self { root, defaults_matter: true })
    }

    /// The shape of the whole object.
    pub fn root(&self) -> &Shape {
        &self.root
    }

    /// The shape of `spec`.
    pub fn spec(&self) -> &Shape {
        self.root.property("spec").unwrap_or(Shape::anything())
    }

    /// Reports what the API server would refuse on a create, apart from CEL rules and [`metadata::check`].
    ///
    /// `version` is the Calico version that a built-in schema stands for: a field or value that it lacks is then looked
    /// up in the other releases.
    pub fn check(&self, document: &Document, version: Option<Version>, report: &mut Report) {
        let mut checker = Checker { document, version, report };
        let Some(object) = document.value.as_object() else { return };
        let mut walk = Walk::new(&mut checker);
        walk.object(object, &self.root);
        let as_stored = walk.found_nulls() || self.defaults_matter;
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
        let mut checker = Checker { document, version: None, report };
        for key in ["metadata", "status"] {
            let (Some(shape), Some(value)) = (self.root.property(key), document.value.get(key)) else { continue };
            if key == "status" {
                Walk::new(&mut checker).top_field(key, value, shape);
            }
            if value.is_object() && !(key == "status" && has_subresource) {
                checker.validate(shape, Depth::All, &shape.normalised(value), &[key]);
            }
        }
    }

    /// The object as the API server's rules see it: without nulls and `status`, and with the schema's defaults.
    pub fn stored(&self, object: &Value) -> Value {
        let mut stored = object.clone();
        if let Some(map) = stored.as_object_mut() {
            map.shift_remove("status");
        }
        structure::normalise(&mut stored, &self.root);
        stored
    }
}

/// The document being checked and where its findings go.
struct Checker<'a> {
    document: &'a Document,
    version: Option<Version>,
    report: &'a mut Report,
}

impl Checker<'_> {
    fn validate(&mut self, shape: &Shape, depth: Depth, value: &Value, at: &[&str]) {
        let Some(validator) = shape.validator(depth).filter(|validator| !validator.is_valid(value)) else { return };
        let base: Path = at.iter().map(|&key| key.into()).collect();
        let mut errors: Vec<_> = validator.iter_errors(value).collect();
        errors.sort_by_key(violation::rank);
        for error in errors {
            violation::report(self, &error, value, shape, &base);
        }
    }

    fn unknown_field(&mut self, path: &Path, name: &str, parent: &Shape) {
        let (message, help) = violation::unknown_field(self, path, name, parent);
        let finding = self.report.raise(&rules::UNKNOWN_FIELD, self.document, path, message);
        finding.at_key().help_if(help);
        if self.version.is_some_and(Version::is_unknown) {
            finding.severity(Severity::Warning);
        }
    }
}
