//! The map of a cluster's BGP: its sessions and its missing routes, as text, as JSON or as a graph.

mod dot;
mod json;
mod text;

pub(crate) use dot::write_dot;
pub(crate) use json::Json;
pub(crate) use text::write_text;
