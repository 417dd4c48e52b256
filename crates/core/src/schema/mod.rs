//! What kube-apiserver checks from a CRD's schema: fields, types, enums, bounds, patterns, formats and list types.

mod builtin;
mod check;
mod definition;
mod formats;
mod json_schema;
pub mod metadata;
mod prune;
mod shape;
mod structure;
mod texts;
mod violation;

pub use builtin::releases_where;
pub use definition::Schema;
pub use shape::{SchemaError, Shape, Type};
