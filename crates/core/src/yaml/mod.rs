//! Reads YAML and JSON into [`crate::Node`] trees, and writes YAML that every reader takes the same way.

mod read;
pub mod scalar;
mod syntax;
mod write;

pub use read::{Fault, MAX_ALIASED_NODES, MAX_DEPTH, Reader, Tree, read_values};
pub use write::{write, write_stream, write_to};
