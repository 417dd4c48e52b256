//! Reads a small file of a fixed shape, such as a bundle spec or a Nomad spec, into a serde type.

mod deserializer;
mod error;
mod read;

pub use read::{Typed, from_origin, from_value, read};
