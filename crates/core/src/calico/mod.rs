//! What a Calico object means: its defaults in each release, and when two objects say the same.
//!
//! The checks, the policy model and `diff` all take their answers from here.

pub(crate) mod annotations;
mod defaults;
mod directions;
pub(crate) mod document;
pub(crate) mod field;
pub mod go;
pub(crate) mod kind;
pub mod names;
pub mod net;
mod normal_form;
pub mod operator;
pub(crate) mod project;
pub mod selector;
pub mod tiers;

pub use defaults::{DEFAULT_NODE_SELECTOR, DEFAULT_POOL_USES, default_block_size, fill_client_defaults};
pub use directions::Directions;
pub use normal_form::{is_unordered, normalize};

/// The kinds of `projectcalico.org/v3` that users write, and that [`crate::Kind`] has no schema for.
pub const UNCHECKED_KINDS: [&str; 3] = ["KubeControllersConfiguration", "IPAMConfiguration", "CalicoNodeStatus"];
