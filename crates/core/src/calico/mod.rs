//! What a Calico object means: its defaults in each release, and when two objects say the same.
//!
//! The checks, the policy model and `diff` all take their answers from here.

mod defaults;
mod directions;
mod normal_form;
pub mod tiers;

pub use defaults::{DEFAULT_NODE_SELECTOR, DEFAULT_POOL_USES, default_block_size, fill_client_defaults};
pub use directions::Directions;
pub use normal_form::{is_unordered, normalize};

/// The kinds of `projectcalico.org/v3` that users write, and that [`crate::Kind`] has no schema for.
pub const UNCHECKED_KINDS: [&str; 3] = ["KubeControllersConfiguration", "IPAMConfiguration", "CalicoNodeStatus"];
