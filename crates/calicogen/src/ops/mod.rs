//! One module for each operation, with its `Request`, its `Answer` and its `run`.
//!
//! The CLI builds a request from flags and the protocol reads one from JSON, so both run the same code. A field
//! without a comment is the flag of the same name. A field renamed to `..NAME` is a group, whose own fields stand
//! beside the others in the JSON; it must have none that is required.
//!
//! This module is public for the CLI's sake. It is not among the things that stay the same between releases.

pub mod common;

#[cfg(feature = "cluster")]
pub mod apply;
pub mod bgp_map;
#[cfg(feature = "cluster")]
pub mod calicoctl;
pub mod can_reach;
#[cfg(all(feature = "bundle", feature = "cluster"))]
pub mod crds_apply;
#[cfg(feature = "bundle")]
pub mod crds_build;
#[cfg(feature = "bundle")]
pub mod crds_diff;
#[cfg(feature = "bundle")]
pub mod crds_lock;
#[cfg(feature = "cluster")]
pub mod diff;
#[cfg(feature = "cluster")]
pub mod doctor;
pub mod explain;
pub mod files;
pub mod images;
pub mod import;
#[cfg(feature = "cluster")]
pub mod import_live;
#[cfg(feature = "cluster")]
pub mod install;
pub mod map;
pub mod merge;
#[cfg(feature = "cluster")]
pub mod mirror;
pub mod nomad_check;
pub mod nomad_down;
pub mod nomad_host;
pub mod nomad_import;
pub mod nomad_plan;
#[cfg(feature = "download")]
pub mod nomad_plugins;
pub mod nomad_render;
pub mod nomad_up;
pub mod policy_diff;
pub mod policy_exposure;
pub mod policy_suggest;
pub mod policy_tables;
pub mod render;
#[cfg(feature = "cluster")]
pub mod rollback;
pub mod schema;
pub mod section;
#[cfg(feature = "cluster")]
pub mod status;
pub mod to_json;
pub mod to_yaml;
pub mod validate;
pub mod version;
