//! What calicogen asks of the machine that it runs on: atomic files, downloads, URLs and bounded subprocesses.
//!
//! Only the feature `download` uses the network.

#[cfg(feature = "download")]
pub mod download;
pub mod files;
pub mod process;
