//! `calicogen nomad plan` and `import`: the commands that write a spec.

use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};

use calicogen::nomad::import::{Known, Root};
use calicogen::nomad::site::{Network, Site};
use calicogen::{files, load, nomad};
use clap::ValueHint;

use super::{Refused, status_of_change};
use crate::{Outcome, Status, terminal};

#[derive(Debug, clap::Args)]
pub(crate) struct PlanArgs {
    /// The spec, which is edited in place; - reads standard input and prints the pinned spec
    #[arg(value_hint = ValueHint::FilePath)]
    spec: PathBuf,

    /// Change nothing, and exit with 1 if something is not pinned
    #[arg(long)]
    pub(super) dry_run: bool,
}

#[derive(Debug, clap::Args)]
pub(crate) struct ImportArgs {
    /// For each host, the folder that stands for its /. Without NAME, its /etc/hostname or the folder names it
    #[arg(value_name = "[NAME=]DIR", default_value = "/", value_hint = ValueHint::DirPath)]
    roots: Vec<String>,

    /// A host's own address, if its files do not show it
    #[arg(long, value_name = "NAME=ADDRESS", value_parser = named_address)]
    address: Vec<(String, Ipv4Addr)>,

    /// The virtual IP, if the files do not show it
    #[arg(long, value_name = "CIDR")]
    vip: Option<nomad::Ipv4Net>,
}

fn named_address(text: &str) -> Result<(String, Ipv4Addr), &'static str> {
    let pair = text.split_once('=').and_then(|(name, address)| Some((name.to_owned(), address.parse().ok()?)));
    pair.ok_or("write a name and an IPv4 address, as in nomad01=10.90.0.11")
}

pub(super) fn plan(args: &PlanArgs) -> Outcome {
    let plan = nomad::plan::plan(&load::name_of(&args.spec), &load::bytes(&args.spec)?).map_err(Refused)?;
    if args.spec == Path::new("-") && !args.dry_run {
        terminal::print_bytes(&plan.bytes)?;
    } else {
        if !plan.pins.is_empty() && !args.dry_run {
            // A link stays a link.
            files::write(&args.spec.canonicalize()?, &plan.bytes)?;
        }
        terminal::print(&addresses(&plan.site))?;
    }
    for pin in &plan.pins {
        terminal::note(format_args!("{} {pin}", if args.dry_run { "would pin" } else { "pinned" }));
    }
    Ok(status_of_change(!plan.pins.is_empty(), args.dry_run))
}

fn addresses(site: &Site) -> String {
    let name_width = site.agents.keys().map(String::len).max().unwrap_or(0);
    site.networks.iter().map(|network| network_table(network, name_width)).collect()
}

fn network_table(network: &Network, name_width: usize) -> String {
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

pub(super) fn import(args: &ImportArgs) -> Outcome {
    let root = |argument: &String| match argument.split_once('=') {
        Some((name, path)) if !Path::new(argument).exists() => Root { path: path.into(), name: Some(name.to_owned()) },
        _ => Root { path: argument.into(), name: None },
    };
    let known = Known { addresses: args.address.iter().cloned().collect(), vip: args.vip };
    let imported = nomad::import::import(&args.roots.iter().map(root).collect::<Vec<_>>(), &known).map_err(Refused)?;
    terminal::diagnostics(&imported.warnings);
    terminal::print(&imported.spec.to_yaml())?;
    Ok(Status::Clean)
}
