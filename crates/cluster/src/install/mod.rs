//! Calico itself: its published objects, with the cluster's local settings and the inventory's carried into them.

mod cni;
pub(crate) mod find;
pub(crate) mod image;
mod installer;
mod layout;
pub(crate) mod local;
mod managed;
pub(crate) mod manifest;
pub(crate) mod names;
pub(crate) mod operator;
mod version;
pub(crate) mod workload;

pub use layout::{Layout, Origin};
pub(crate) use version::{deployed_version, note_version, pin_images};
