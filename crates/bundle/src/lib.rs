//! Locks, builds and compares CRD bundles, and checks objects against any CRD.
//!
//! This crate takes bytes and touches no file and no network. A [`Spec`] names sources; [`read_crds`] finds the
//! [`Crd`]s in what was fetched for each; a [`Lock`] records them; a [`Bundle`] merges those of one target and writes
//! them out. [`compare`] says what going from one set of CRDs to another would break.

pub mod compare;
pub mod live;
pub mod spec;

mod bundle;
mod crd;
mod lock;
mod objects;
mod pattern;
mod protect;
mod read;

pub use bundle::{Bundle, Conflict, HEADER, KUSTOMIZATION};
pub use calicogen_core::rules::bundle as rules;
pub use crd::{API_VERSION, Crd, CrdVersion, KIND, Malformed};
pub use lock::{Lock, LockedCrd, LockedFile, LockedSource};
pub use objects::check_objects;
pub use protect::Protection;
pub use read::read_crds;
pub use spec::Spec;

/// The sha256 of `bytes`, as a lock file writes it.
pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", <sha2::Sha256 as sha2::Digest>::digest(bytes))
}
