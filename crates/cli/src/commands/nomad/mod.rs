//! `calicogen nomad`.

mod live;
mod spec;

use std::path::{Path, PathBuf};

use calicogen::nomad::render::Program;
use calicogen::nomad::{self, Checked, paths};
use calicogen::wording::counted;
use calicogen::{Diagnostic, load};
use clap::{Subcommand, ValueHint};

use crate::{Outcome, Status, progress, terminal};

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Pin each host's slot and each network's id in the spec, and show the addresses
    Plan(spec::PlanArgs),
    /// Write one host's files at their real paths under a folder
    Render(RenderArgs),
    /// Install the CNI plugins
    Plugins(PluginsArgs),
    /// Make or mend this host's devices, peers, routes and firewall rules, in place
    Up(live::UpArgs),
    /// Compare this host with the spec, and ping the other hosts through each network
    Check(live::Target),
    /// Remove the devices and rules that `up` made, even under running containers; the spec is not read
    Down(live::Target),
    /// Print a spec that keeps the addresses in the files of the Puppet module nomad_cni
    Import(spec::ImportArgs),
}

#[derive(Debug, clap::Args)]
pub(crate) struct RenderArgs {
    /// The spec, or - for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    spec: PathBuf,

    /// The host, as the spec names it
    #[arg(long, value_name = "NAME")]
    host: String,

    /// The folder that stands for the host's /
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out_dir: PathBuf,

    /// Where calicogen is on the host, for the service and keepalived
    #[arg(long, value_name = "PATH", default_value = paths::PROGRAM)]
    program: Program,
}

#[derive(Debug, clap::Args)]
pub(crate) struct PluginsArgs {
    /// The spec, or - for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    spec: PathBuf,

    /// The folder to install into
    #[arg(long, value_name = "DIR", default_value = paths::PLUGINS, value_hint = ValueHint::DirPath)]
    dest: PathBuf,

    /// The architecture, if not this machine's
    #[arg(long, value_parser = nomad::ARCHITECTURES)]
    arch: Option<String>,

    /// Change nothing, and exit with 1 if something would change
    #[arg(long)]
    dry_run: bool,
}

impl Command {
    pub(super) fn run(&self) -> Outcome {
        let (outcome, when_refused) = match self {
            Self::Plan(args) => (spec::plan(args), status_of_bad_input(args.dry_run)),
            Self::Render(args) => (render(args), Status::Findings),
            Self::Plugins(args) => (plugins(args), status_of_bad_input(args.dry_run)),
            Self::Up(args) => (live::up(args), status_of_bad_input(args.dry_run)),
            Self::Check(target) => (live::check(target), Status::Failed),
            Self::Down(target) => (live::down(target), Status::Findings),
            Self::Import(args) => (spec::import(args), Status::Findings),
        };
        outcome.or_else(|error| {
            terminal::diagnostics(&error.downcast::<Refused>()?.0);
            Ok(when_refused)
        })
    }
}

/// Faults in the input, on their way to the terminal.
#[derive(Debug, thiserror::Error)]
#[error("the input has errors")]
struct Refused(Vec<Diagnostic>);

/// In a dry run, 1 already means a difference.
fn status_of_bad_input(dry_run: bool) -> Status {
    if dry_run { Status::Failed } else { Status::Findings }
}

fn status_of_change(changed: bool, dry_run: bool) -> Status {
    if changed && dry_run { Status::Findings } else { Status::Clean }
}

/// Reads and checks a spec, and shows its warnings.
fn read(path: &Path) -> Result<Checked, Box<dyn std::error::Error>> {
    read_showing(path, |_| true)
}

fn read_showing(path: &Path, is_shown: fn(&Diagnostic) -> bool) -> Result<Checked, Box<dyn std::error::Error>> {
    let mut checked = nomad::read(&load::name_of(path), load::bytes(path)?).map_err(Refused)?;
    checked.warnings.retain(is_shown);
    terminal::diagnostics(&checked.warnings);
    Ok(checked)
}

fn render(args: &RenderArgs) -> Outcome {
    let checked = read(&args.spec)?;
    let host = checked.host(&args.host).map_err(Refused)?;
    if args.out_dir.canonicalize().is_ok_and(|folder| folder == Path::new("/")) {
        let blocked = nomad::host::blocked_by_containers(&host)?;
        if !blocked.is_empty() {
            return Err(Refused(blocked).into());
        }
    }
    let files = checked.files(&host, &args.program);
    let changed = nomad::write(&args.out_dir, &host, &files)?;
    terminal::note(format_args!("{} in {}, {changed} changed", counted(files.len(), "file"), args.out_dir.display()));
    Ok(Status::Clean)
}

fn plugins(args: &PluginsArgs) -> Outcome {
    let release = read(&args.spec)?.site.plugins;
    let installed = progress::during(|observer| {
        let downloader = progress::downloader(observer);
        nomad::plugins::install(&release, args.arch.as_deref(), &args.dest, args.dry_run, &downloader)
    })?;
    terminal::print(&format!("{}\n", installed.summary))?;
    Ok(status_of_change(installed.changed, args.dry_run))
}
