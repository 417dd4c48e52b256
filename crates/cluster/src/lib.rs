//! Compares checked objects with a cluster and applies them.
//!
//! A run takes a [`Survey`] of the cluster, works out a plan without writing, checks it against the guards, and then
//! writes it stage by stage. [`Cluster::converge`] does all of that for one [`Job`].

mod backup;
mod claims;
mod client;
mod compare;
mod doctor;
mod error;
mod fields;
mod import;
mod index;
mod install;
mod ipam;
mod job;
mod journal;
mod labels;
mod lister;
mod mask;
mod merge;
mod nodes;
mod object;
mod ownership;
mod plan;
mod pools;
mod readiness;
mod references;
mod result;
mod rollback;
mod route;
pub mod rules;
mod run;
mod sessions;
mod status;
mod storage;
mod survey;
mod webhook;
mod write;

pub use backup::Backup;
pub use client::{Cluster, MANAGER, Progress, Target, WriteOptions};
pub use doctor::{Health, PoolUsage};
pub use error::{Error, Result};
pub use install::local::setting_digests;
pub use install::{Layout, Origin};
pub use job::{Job, Recheck, Rollback, SaveBackup, Upstream};
pub use labels::INVENTORY_LABEL;
pub use plan::is_pruned_by;
pub use readiness::Component;
pub use result::{Action, Changes, ObjectChange, RunResult};
pub use route::CalicoApi;
pub use status::Status;
pub use survey::{Mode, Survey};
