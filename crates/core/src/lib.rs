//! Reads, renders and checks Calico resources. This crate touches no network, no file and no runtime.
//!
//! Text becomes a tree of [`Node`]s that knows each value's place. The renderer turns an inventory's tree into
//! [`Document`]s, and [`check::run`] passes the [`Project`] to each [`check::Rule`]. A rule names a field of a document,
//! and the document's [`Origin`] turns that into the user's key and line for the [`Diagnostic`].

pub mod calico;
pub mod check;
pub mod ciphertext;
pub mod go;
pub mod import;
pub mod load;
pub mod names;
pub mod net;
pub mod operator;
pub mod printable;
pub mod render;
pub mod rules;
pub mod schema;
pub mod secret;
pub mod selector;
pub mod typed;
pub mod wording;
pub mod yaml;

mod diagnostic;
mod document;
mod field;
mod kind;
mod node;
mod node_from_json;
mod origin;
mod path;
mod placeholder;
mod project;
mod release;
mod source;

pub use diagnostic::{Diagnostic, Excerpt, Label, Layer, Place, Severity};
pub use document::{Document, Provenance};
pub use field::{Field, lookup};
pub use kind::{CALICO_API, Kind, OPERATOR_API, STORAGE_API};
pub use node::{Data, Entry, Node};
pub use origin::Origin;
pub use path::{Path, Step};
pub use project::{ClusterFacts, Project, Settings};
pub use release::{Release, Releases, Version, VersionError};
pub use source::{MAX_BYTES, Source, Span};
