//! The fields that say how the sources of CRDs are fetched.

use serde::Deserialize;

use super::context::Context;
use super::error::Result;
use crate::crds::Fetcher;
use crate::download::Location;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Fetching {
    pub offline: bool,
    pub source: Option<String>,
}

impl Fetching {
    pub(crate) fn fetcher(&self, context: &Context) -> Result<Fetcher> {
        let mirror = self.source.as_deref().map(Location::parse).transpose()?;
        Ok(Fetcher { downloader: context.downloader().offline(self.offline), mirror, repair: true })
    }
}
