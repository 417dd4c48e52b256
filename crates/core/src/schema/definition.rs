//! The schema of a whole object.

use serde_json::Value;

use super::json_schema::{self, Depth};
use super::shape::{SchemaError, Shape};

/// The schema of one kind in one release, or of one version of any CRD.
#[derive(Debug)]
pub struct Schema {
    pub(super) root: Shape,
    /// Whether a default can decide a verdict, as under `oneOf`. In the built-in schemas it cannot, which saves a copy.
    pub(super) defaults_matter: bool,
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

    /// The object as the API server's rules see it: without nulls and `status`, and with the schema's defaults.
    pub fn stored(&self, object: &Value) -> Value {
        let mut stored = object.clone();
        if let Some(map) = stored.as_object_mut() {
            map.shift_remove("status");
        }
        self.root.normalise(&mut stored);
        stored
    }
}
