//! Reads, renders and checks Calico resources.

pub mod net;
pub mod selector;
