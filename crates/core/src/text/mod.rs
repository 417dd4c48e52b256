//! From bytes to a tree that knows each value's place, and from a place back to a diagnostic in the user's terms.

pub mod ciphertext;
mod decode;
pub(crate) mod diagnostic;
pub(crate) mod embedded;
pub(crate) mod node;
mod node_from_json;
pub(crate) mod origin;
mod packed;
pub(crate) mod path;
pub(crate) mod placeholder;
pub mod printable;
pub mod report;
pub mod scalar;
pub mod secret;
pub(crate) mod source;
pub mod typed;
pub mod wording;
pub mod yaml;
