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
mod kind_row;
pub mod names;
pub mod net;
mod normal_form;
pub mod operator;
pub(crate) mod project;
pub mod released_kind;
pub mod releases;
pub mod selector;
pub mod tiers;

pub use defaults::{DEFAULT_NODE_SELECTOR, DEFAULT_POOL_USES, default_block_size, fill_client_defaults};
pub use directions::Directions;
pub use kind::UNCHECKED_KINDS;
pub use kind_row::{ApplyStage, Class, Row, Scope, SectionKey};
pub use normal_form::normalize;
