//! Fetches files from a URL or a path, verified by sha256 and cached by content.

mod cache;
mod digest;
mod downloader;
mod error;
mod http;
mod location;
mod proxy;
mod releases;
#[cfg(test)]
mod tests;

pub use cache::Cache;
pub use digest::Sha256;
pub use downloader::{Downloader, verify};
pub use error::Error;
pub use http::{Limits, Progress};
pub use location::{Location, Url};
pub use proxy::variables_for_tools;
pub use releases::ReleaseFile;
