//! What every task needs.

use std::fs;
use std::path::{Path, PathBuf};

use calicogen::{Release, yaml};
use serde_json::Value;

/// A task's failure is only ever printed.
pub(crate) type Result<T = (), E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

/// The version of every package.
pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The top of the checkout.
pub(crate) fn root() -> &'static Path {
    let this_crate = Path::new(env!("CARGO_MANIFEST_DIR"));
    this_crate.ancestors().nth(2).unwrap_or(this_crate)
}

/// The documents of a YAML file.
pub(crate) fn read_documents(file: &Path) -> Result<Vec<Value>> {
    let bytes = fs::read(file).map_err(|error| format!("cannot read {}: {error}", file.display()))?;
    Ok(yaml::read_values(&file.display().to_string(), bytes).map_err(|error| error.to_string())?)
}

#[derive(Debug, clap::Args)]
pub(crate) struct Upstream {
    /// The folder with a `calico-3.N/` of upstream manifests for each release [default: ../shared/upstream]
    #[arg(long, value_name = "DIR", env = "CALICOGEN_UPSTREAM")]
    upstream: Option<PathBuf>,
}

impl Upstream {
    /// The folder of one release's manifests.
    pub(crate) fn folder(&self, release: Release) -> PathBuf {
        let all = self.upstream.clone().unwrap_or_else(|| root().join("../shared/upstream"));
        all.join(format!("calico-{release}"))
    }
}
