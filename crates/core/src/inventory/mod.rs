//! The inventory: finding it among the inputs, rendering it to documents, and importing documents back.

pub mod data;
pub mod import;
pub mod load;
pub mod parameters;
pub mod render;
pub(crate) mod unknown;
