//! The one model of Calico: its releases and kinds, its policies, pools, tiers and host endpoints, their defaults in each
//! release, and when two objects say the same.
//!
//! The checks, the verdicts and `diff` all take their answers from here.

pub(crate) mod annotations;
mod automatic_endpoints;
pub mod bgp;
mod defaults;
mod directions;
pub(crate) mod document;
mod encapsulation;
pub(crate) mod enterprise;
pub mod failsafe;
mod felix_settings;
pub(crate) mod field;
pub mod go;
mod host_endpoint;
pub(crate) mod kind;
mod kind_row;
pub(crate) mod lookup;
pub mod manifest_install;
pub mod names;
pub mod net;
pub mod node;
mod normal_form;
pub mod operator;
mod policy;
mod policy_rule;
mod pool;
pub mod pool_forms;
pub(crate) mod project;
pub mod released_kind;
pub mod releases;
mod resource;
pub mod selector;
mod selector_field;
pub mod tiers;

pub use automatic_endpoints::AutomaticEndpoints;
pub use defaults::{DEFAULT_NODE_SELECTOR, DEFAULT_POOL_USES, default_block_size, fill_client_defaults};
pub use directions::{Direction, Directions};
pub use encapsulation::Encapsulation;
pub use felix_settings::{FelixConfigurations, FelixSettings};
pub use host_endpoint::HostEndpoint;
pub use kind::RENAMED_IN_STORAGE;
pub use kind_row::{ApplyStage, Class, Row, Scope, SectionKey};
pub use normal_form::normalize;
pub use policy::{HostOption, Policy, pod_scope};
pub use policy_rule::{Action, Entry, Icmp, PolicyRule};
pub(crate) use pool::block_sizes;
pub use pool::{Pool, PoolSource, name_of_range};
pub use resource::Resource;
pub(crate) use selector_field::is_selector_key;
pub use selector_field::{Owner, ParsedSelector, Side};
