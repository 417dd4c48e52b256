//! Turns one source of a spec into its CRDs: as the lock pins them, or as they are now.
//!
//! The cache keeps every download, and every CRD in canonical form. With the latter a locked build needs neither
//! helm, kustomize nor git, and an update can compare with CRDs whose source has since changed.

mod calico;
mod git;
mod helm;
mod kustomize;
mod local;
mod recall;
mod source;
mod tool;

pub(super) use source::Fetch;
