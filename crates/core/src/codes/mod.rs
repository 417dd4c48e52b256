//! What each finding is: its code, severity, layer, words, examples and the upstream check that it mirrors.
//!
//! The codes of every crate are here, because `checks:` must take the same ones through every door, also one that is
//! built without the crate that raises them.

#![allow(missing_docs, reason = "each rule carries its own summary")]

pub mod bgp;
pub mod bundle;
pub mod cluster;
pub mod components;
pub mod controllers;
pub mod data;
pub mod health;
pub mod hosts;
pub mod images;
pub mod input;
pub mod installation;
pub mod installation_pools;
pub mod installs;
pub mod inventory;
pub mod metadata;
pub mod nodes;
pub mod nomad;
pub mod policies;
pub mod policy_lints;
pub mod pools;
pub mod protocol;
pub mod schema;
pub mod values;
pub mod verdicts;

mod adjust;
mod examples;
mod release;
mod rule;
mod subjects;
mod upstream;

pub use adjust::adjusted_severity;
pub use release::{Release, Releases, Version, VersionError};
pub use rule::{Layer, Rule, Severity};
pub use subjects::{OTHER_SUBJECTS, RESOURCE_SUBJECTS, Subject, all};
pub use upstream::UpstreamFile;
