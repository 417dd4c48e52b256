//! Reads YAML and JSON into [`crate::Node`] trees, and writes YAML that every reader takes the same way.

mod compact;
mod events;
pub(crate) mod json;
mod read;
pub(crate) mod reindent;
pub mod scalar;
mod syntax;
mod tags;
mod write;

pub use compact::write_compact;
pub use read::{Fault, MAX_ALIASED_NODES, MAX_DEPTH, Reader, Tree, read_values};
pub use write::{quote, write, write_stream, write_to};

#[cfg(test)]
mod tests;
