//! A spec that keeps the addresses in the files of the Puppet module nomad_cni.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::path::Path;

use serde::Deserialize;

use super::common::{Context, Error, Result};
use crate::nomad::Ipv4Net;
use crate::nomad::import::{Known, Root, import};

#[derive(Debug, Deserialize)]
pub struct Request {
    /// For each host, `[NAME=]DIR`.
    pub roots: Vec<String>,
    #[serde(default)]
    pub addresses: BTreeMap<String, Ipv4Addr>,
    pub vip: Option<Ipv4Net>,
}

/// The text of the spec.
pub type Answer = String;

pub fn run(Request { roots, addresses, vip }: Request, context: &mut Context) -> Result<Answer> {
    let root = |given: &String| match given.split_once('=') {
        Some((name, path)) if !Path::new(given).exists() => Root { path: path.into(), name: Some(name.to_owned()) },
        _ => Root { path: given.into(), name: None },
    };
    let roots: Vec<Root> = roots.iter().map(root).collect();
    let imported = import(&roots, &Known { addresses, vip }).map_err(Error::Invalid)?;
    context.diagnostics.extend(imported.warnings);
    Ok(imported.spec.to_yaml())
}
