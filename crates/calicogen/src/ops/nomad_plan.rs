//! Pins each host's slot and each network's id in a spec. A file is edited in place.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::common::{Context, Error, Result, Spec};
use crate::files::{self, WriteError};
use crate::load;
use crate::nomad::plan::plan;
use crate::nomad::site::Network;

#[derive(Debug, Deserialize)]
pub struct Request {
    /// A file or its text, since the comments and the layout are kept.
    pub spec: Spec,
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Debug, Serialize)]
pub struct Answer {
    pub changed: bool,
    /// One line for each setting that was added.
    pub pins: Vec<String>,
    /// A table of each network's slots and their addresses.
    pub addresses: String,
    /// The pinned spec, in the encoding that it came in.
    #[serde(serialize_with = "text")]
    pub spec: Vec<u8>,
}

fn text<S: serde::Serializer>(bytes: &[u8], serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.serialize_str(&String::from_utf8_lossy(bytes))
}

pub fn run(Request { spec, dry_run }: Request, _: &mut Context) -> Result<Answer> {
    let planned = match &spec {
        Spec::Path(path) => plan(&load::name_of(path), &load::bytes(path)?),
        Spec::Data(Value::String(text)) => plan("<spec>", text.as_bytes()),
        Spec::Data(_) => return Err(Error::Usage("the request's `spec` must be the text of a file".to_owned())),
    };
    let planned = planned.map_err(Error::Invalid)?;
    let changed = !planned.pins.is_empty();
    if let Spec::Path(path) = spec
        && path != Path::new("-")
        && changed
        && !dry_run
    {
        // A link stays a link.
        let file = path.canonicalize().map_err(|source| WriteError::Io { path, source })?;
        files::write(&file, &planned.bytes)?;
    }
    let name_width = planned.site.agents.keys().map(String::len).max().unwrap_or(0);
    let addresses = planned.site.networks.iter().map(|network| table(network, name_width)).collect();
    Ok(Answer { changed, pins: planned.pins.iter().map(ToString::to_string).collect(), addresses, spec: planned.bytes })
}

fn table(network: &Network, name_width: usize) -> String {
    let Network { name, cidr, vni, slots, slot_size, members, .. } = network;
    let (taken, containers) = (members.len(), slot_size - 1);
    let mut table = format!("{name}: {cidr}, id {vni}, {taken} of {slots} slots taken, {containers} containers each\n");
    let mut rows: Vec<_> = members.iter().map(|(host, member)| (member.slot, host)).collect();
    rows.sort();
    for (slot, host) in rows {
        let slice = network.slice(slot);
        table += &format!("  {slot:>3}  {host:name_width$}  {:15}  {} - {}\n", slice.host, slice.first, slice.last);
    }
    table
}
