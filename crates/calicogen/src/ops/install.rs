//! Installs or upgrades Calico, and then applies the inputs.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};

use super::common::{Context, Error, Reconcile, Result};
use crate::cluster::{Digests, Install, Mode, Options, Reconciled};
use crate::download::Location;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Request {
    #[serde(rename = "..reconcile")]
    pub reconcile: Reconcile,
    pub mode: Option<Mode>,
    pub source: Option<String>,
    /// Each digest with the name of its file. One without a name is the main file's.
    #[serde(deserialize_with = "digests")]
    pub sha256: Vec<(Option<String>, String)>,
    pub wait_for_node: Option<String>,
}

pub type Answer = Reconciled;

pub fn run(
    Request { reconcile, mode, source, sha256, wait_for_node }: Request,
    context: &mut Context,
) -> Result<Answer> {
    let mut digests = Digests::default();
    sha256.iter().try_for_each(|(file, digest)| digests.add(file.as_deref(), digest)).map_err(Error::Usage)?;
    let of_data =
        reconcile.checks.uses_operator()?.map(|operator| if operator { Mode::Operator } else { Mode::Manifest });
    let mode = mode.or(of_data);
    let install = Install { mode, source: source.as_deref().map(Location::parse).transpose()?, digests, wait_for_node };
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
