//! Renders and checks Calico manifests: the library behind every door.

#[cfg(feature = "download")]
pub mod download;
