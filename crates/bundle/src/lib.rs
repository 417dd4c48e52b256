//! Locks, builds and compares CRD bundles, and checks objects against any CRD.
//!
//! This crate takes bytes and touches no file and no network. A [`Spec`] names sources; [`read_crds`] finds the
//! [`Crd`]s in what was fetched for each; a [`Lock`] records them; a [`Bundle`] merges those of one target and writes
//! them out. [`compare`] says what going from one set of CRDs to another would break, and [`Locking`] says that of
//! a lock's update.

pub mod compare;
pub mod live;
pub mod spec;

mod bundle;
mod chart_index;
mod crd;
mod digest;
mod lock;
mod objects;
mod protect;
mod read;
mod update;

pub use bundle::{Bundle, Conflict, HEADER, KUSTOMIZATION, KUSTOMIZATIONS};
pub use calicogen_core::codes::bundle as rules;
pub use chart_index::IndexedChart;
pub use crd::{API_VERSION, Crd, CrdVersion, KIND, Malformed};
pub use digest::sha256;
pub use lock::{Fetched, Lock, LockedCrd, LockedFile, LockedSource};
pub use objects::check_objects;
pub use read::read_crds;
pub use spec::Spec;
pub use update::{Locking, Recall, Update};
