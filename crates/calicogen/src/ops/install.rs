//! Installs or upgrades Calico, and then applies the inputs. The class and the role can ask for the latter alone.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};

use super::common::{Checks, Context, Error, Reconcile, Result};
use crate::cluster::{Digests, Install, Mode, Options, Reconciled};
use crate::download::Location;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Request {
    #[serde(rename = "..reconcile")]
    pub reconcile: Reconcile,
    #[serde(rename = "..manifests")]
    pub manifests: Manifests,
    pub wait_for_node: Option<String>,
}

/// The fields that choose Calico's own manifests.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Manifests {
    pub mode: Option<Mode>,
    pub source: Option<String>,
    /// Each digest with the name of its file. One without a name is the main file's.
    #[serde(deserialize_with = "digests")]
    pub sha256: Vec<(Option<String>, String)>,
}

impl Manifests {
    pub(super) fn install(&self, checks: &Checks) -> Result<Install> {
        let mut digests = Digests::default();
        self.sha256.iter().try_for_each(|(file, digest)| digests.add(file.as_deref(), digest)).map_err(Error::Usage)?;
        let of_data = checks.uses_operator()?.map(|operator| if operator { Mode::Operator } else { Mode::Manifest });
        let source = self.source.as_deref().map(Location::parse).transpose()?;
        Ok(Install { mode: self.mode.or(of_data), source, digests, wait_for_node: None })
    }
}

pub type Answer = Reconciled;

pub fn run(Request { reconcile, manifests, wait_for_node }: Request, context: &mut Context) -> Result<Answer> {
    if reconcile.checks.applies_only()? {
        return reconcile.run(Options::default(), context);
    }
    let install = Install { wait_for_node, ..manifests.install(&reconcile.checks)? };
    reconcile.run(Options { install: Some(install), ..Options::default() }, context)
}

fn digests<'de, D: Deserializer<'de>>(field: D) -> std::result::Result<Vec<(Option<String>, String)>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a digest, or a map from file names to digests")]
    enum Given {
        Main(String),
        ByFile(BTreeMap<String, String>),
    }
    Ok(match Given::deserialize(field)? {
        Given::Main(digest) => vec![(None, digest)],
        Given::ByFile(files) => files.into_iter().map(|(file, digest)| (Some(file), digest)).collect(),
    })
}
