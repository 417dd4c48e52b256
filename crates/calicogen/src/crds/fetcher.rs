//! The settings for fetching sources.

use crate::download::{Downloader, Location};

/// How sources are fetched.
#[derive(Default)]
pub struct Fetcher {
    /// Downloads, and keeps the cache.
    pub downloader: Downloader,
    /// Where Calico's release files come from, whatever a spec says.
    pub mirror: Option<Location>,
    /// Whether a damaged cache entry is fetched again, rather than reported.
    pub repair: bool,
}
