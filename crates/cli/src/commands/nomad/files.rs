//! `calicogen nomad render` and `plugins`: the commands that put files on a host.

use std::path::PathBuf;

use calicogen::nomad::render::Program;
use calicogen::nomad::{ARCHITECTURES, paths};
use calicogen::ops::common::{Site, Spec};
use calicogen::ops::{nomad_plugins, nomad_render};
use clap::ValueHint;

use crate::outcome::{Outcome, Status};
use crate::{reply, terminal};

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
    #[arg(long, value_parser = ARCHITECTURES)]
    arch: Option<String>,

    /// Change nothing, and exit with 1 if something would change
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn render(RenderArgs { spec, host, out_dir, program }: RenderArgs) -> Outcome {
    let site = Site { spec: Some(Spec::Path(spec)), host: Some(host), program };
    let request = nomad_render::Request { site, out_dir, dry_run: false };
    terminal::note(reply::ask(nomad_render::run, request).answer_or(Status::Findings)?.summary);
    Ok(Status::Clean)
}

pub(super) fn plugins(PluginsArgs { spec, dest, arch, dry_run }: PluginsArgs) -> Outcome {
    let site = Site { spec: Some(Spec::Path(spec)), ..Site::default() };
    let request = nomad_plugins::Request { site, plugins: None, dest: Some(dest), arch, dry_run };
    let installed = reply::ask(nomad_plugins::run, request).answer_or(Status::of_invalid_input(dry_run))?;
    terminal::print(&format!("{}\n", installed.summary))?;
    Ok(Status::findings_if(installed.changed && dry_run))
}
