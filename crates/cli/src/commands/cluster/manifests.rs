//! The flags that choose Calico's own manifests.

use crate::input::one_of;
use calicogen::cluster::Mode;
use calicogen::ops::install::Manifests;
use clap::Args;

#[derive(Debug, Args)]
pub(super) struct ManifestArgs {
    /// With the operator, or from the plain manifest [default: operator, unless a cluster already runs the other]
    #[arg(long, value_parser = one_of::<Mode>(&["operator", "manifest"]))]
    mode: Option<Mode>,

    /// A mirror or folder that holds Calico's manifests [default: the release's URL]
    #[arg(long, value_name = "DIR|URL")]
    source: Option<String>,

    /// The digest of a manifest, for a version that has none built in; may be repeated
    #[arg(long, value_name = "[FILE=]DIGEST")]
    sha256: Vec<String>,
}

impl From<ManifestArgs> for Manifests {
    fn from(ManifestArgs { mode, source, sha256 }: ManifestArgs) -> Self {
        let with_file = |given: String| match given.split_once('=') {
            Some((file, digest)) => (Some(file.to_owned()), digest.to_owned()),
            None => (None, given),
        };
        Self { mode, source, sha256: sha256.into_iter().map(with_file).collect() }
    }
}
