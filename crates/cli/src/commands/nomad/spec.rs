//! `calicogen nomad plan` and `import`: the commands that write a spec.

use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};

use calicogen::nomad;
use calicogen::ops::common::Spec;
use calicogen::ops::{nomad_import, nomad_plan};
use clap::ValueHint;

use crate::outcome::{Outcome, Status};
use crate::{reply, terminal};

#[derive(Debug, clap::Args)]
pub(crate) struct PlanArgs {
    /// The spec, which is edited in place; - reads standard input and prints the pinned spec
    #[arg(value_hint = ValueHint::FilePath)]
    spec: PathBuf,

    /// Change nothing, and exit with 1 if something is not pinned
    #[arg(long)]
    dry_run: bool,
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

pub(super) fn plan(PlanArgs { spec, dry_run }: PlanArgs) -> Outcome {
    let is_filter = spec == Path::new("-") && !dry_run;
    let request = nomad_plan::Request { spec: Spec::Path(spec), dry_run };
    let plan = reply::ask(nomad_plan::run, request).answer_or(Status::of_invalid_input(dry_run))?;
    if is_filter {
        terminal::print_bytes(&plan.spec)?;
    } else {
        terminal::print(&plan.addresses)?;
    }
    for pin in &plan.pins {
        terminal::note(format_args!("{} {pin}", if dry_run { "would pin" } else { "pinned" }));
    }
    Ok(Status::findings_if(plan.changed && dry_run))
}

pub(super) fn import(ImportArgs { roots, address, vip }: ImportArgs) -> Outcome {
    let request = nomad_import::Request { roots, addresses: address.into_iter().collect(), vip };
    terminal::print(&reply::ask(nomad_import::run, request).answer_or(Status::Findings)?)?;
    Ok(Status::Clean)
}
