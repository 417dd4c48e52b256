//! The flags that say how sources are fetched.

use calicogen::ops::common::Fetching;

#[derive(Debug, clap::Args)]
pub(super) struct FetchArgs {
    /// Use only the cache and local files
    #[arg(long, help_heading = "Fetching")]
    offline: bool,

    // Text, since clap would quote a URL that it cannot parse with its password.
    /// A mirror or folder that has Calico's release files
    #[arg(long, value_name = "DIR|URL", help_heading = "Fetching")]
    source: Option<String>,
}

impl From<FetchArgs> for Fetching {
    fn from(FetchArgs { offline, source }: FetchArgs) -> Self {
        Self { offline, source }
    }
}
