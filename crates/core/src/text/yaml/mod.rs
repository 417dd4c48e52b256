//! Reads YAML and JSON into [`crate::Node`] trees, and writes YAML that every reader takes the same way.

mod compact;
mod events;
mod json;
mod read;
mod syntax;
mod tags;
mod tree;
mod write;

pub use compact::write_compact;
pub(crate) use read::Parsed;
pub use read::{Reader, read_values};
pub(crate) use tree::Size;
pub use tree::{Fault, MAX_ALIASED_NODES, MAX_DEPTH, Tree};
pub use write::{quote, write, write_stream, write_to};

pub use crate::text::scalar;

#[cfg(test)]
mod tests;
