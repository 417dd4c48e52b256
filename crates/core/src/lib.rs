//! Reads, renders and checks Calico resources. This crate touches no network, no file and no runtime.
//!
//! Its modules are layers, and each uses only those before it:
//!
//! 1. [`codes`]: what each finding is.
//! 2. [`text`]: sources, YAML and JSON, places, diagnostics, hiding secrets.
//! 3. [`calico`]: releases, kinds, and what an object means.
//! 4. [`schema`]: what kube-apiserver checks from a CRD.
//! 5. [`inventory`]: load, render and import.
//! 6. [`checks`]: the engine and the checks, each naming a code.
//!
//! Text becomes a tree of [`Node`]s that knows each value's place. The renderer turns an inventory's tree into
//! [`Document`]s, and [`checks::run`] passes the [`Project`] to each check. A check names a field of a document, and the
//! document's [`Origin`] turns that into the user's key and line for the [`Diagnostic`].

pub mod calico;
pub mod checks;
pub mod codes;
pub mod inventory;
pub mod schema;
pub mod text;

pub use calico::document::{Document, Provenance};
pub use calico::field::{Field, lookup};
pub use calico::kind::{CALICO_API, Kind, OPERATOR_API, STORAGE_API};
pub use calico::project::{ClusterFacts, Project, Settings};
pub use calico::{go, names, net, operator, selector};
pub use codes::{Layer, Release, Releases, Rule, Severity, Version, VersionError};
pub use inventory::{import, load, render};
pub use text::diagnostic::{Diagnostic, Label, Place};
pub use text::node::{Data, Entry, Node, Span};
pub use text::origin::Origin;
pub use text::path::{Path, Step};
pub use text::report::{Finding, Report};
pub use text::source::{Excerpt, MAX_BYTES, Source};
pub use text::{ciphertext, printable, secret, typed, wording, yaml};
