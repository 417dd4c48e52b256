//! `calicogen diff`, `apply` and `install`.

use std::path::PathBuf;

use anstyle::{AnsiColor, Style};
use calicogen::cluster::{self, Changes, Reconciled};
use calicogen::ops::common::{Checks, Reconcile, Run};
use calicogen::ops::{apply, diff, install};
use clap::builder::PossibleValuesParser;
use clap::{Args, ValueHint};

use super::manifests::ManifestArgs;
use crate::input::{ConnectionArgs, InputArgs, TextOrJson};
use crate::outcome::{Outcome, Status};
use crate::reply::Reply;
use crate::terminal;

#[derive(Debug, Args)]
struct Shared {
    /// Who owns the applied objects; needed for pruning [default: the inventory's `name`]
    #[arg(long, value_name = "NAME")]
    name: Option<String>,

    /// Also remove the objects that were applied under this name and have left the inputs
    #[arg(long)]
    prune: bool,

    /// Lift a guard; may be repeated
    #[arg(long, value_name = "GUARD", value_delimiter = ',', value_parser = PossibleValuesParser::new(cluster::guards()))]
    allow: Vec<String>,

    /// The format of the result
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t = TextOrJson::Text)]
    output: TextOrJson,

    #[command(flatten)]
    connection: ConnectionArgs,

    #[command(flatten)]
    input: InputArgs,
}

#[derive(Debug, Args)]
pub(super) struct Writing {
    /// Check and report, and write nothing
    #[arg(long)]
    pub(super) dry_run: bool,

    /// Wait until Calico is ready
    #[arg(long)]
    pub(super) wait: bool,
}

#[derive(Debug, Args)]
struct Undoing {
    /// Before the first write, save what `rollback` needs to undo this run
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    backup: Option<PathBuf>,

    /// Undo this run if a write or --wait fails; a Calico upgrade is never undone
    #[arg(long)]
    atomic: bool,
}

#[derive(Debug, Args)]
pub(crate) struct DiffArgs {
    /// Show what `apply --absent` would remove
    #[arg(long)]
    absent: bool,

    #[command(flatten)]
    shared: Shared,
}

#[derive(Debug, Args)]
pub(crate) struct ApplyArgs {
    /// Remove what this inventory applied, except CRDs, namespaces and the Installation
    #[arg(long)]
    absent: bool,

    #[command(flatten)]
    writing: Writing,

    #[command(flatten)]
    undoing: Undoing,

    #[command(flatten)]
    shared: Shared,
}

#[derive(Debug, Args)]
pub(crate) struct InstallArgs {
    #[command(flatten)]
    manifests: ManifestArgs,

    /// First wait until this node is registered
    #[arg(long, value_name = "NAME")]
    wait_for_node: Option<String>,

    #[command(flatten)]
    writing: Writing,

    #[command(flatten)]
    undoing: Undoing,

    #[command(flatten)]
    shared: Shared,
}

impl Shared {
    /// Runs an operation, whose `request` is made of these flags and those in `rest`.
    fn ask<R>(
        self,
        run: Run<R, Reconciled>,
        rest: Reconcile,
        request: impl FnOnce(Reconcile) -> R,
    ) -> Reply<Reconciled> {
        let checks = Checks { name: self.name, allow: self.allow, ..self.input.checks() };
        let reconcile = Reconcile { checks, connection: self.connection.into(), prune: self.prune, ..rest };
        self.input.overrides.ask(run, request(reconcile))
    }
}

fn writes(Writing { dry_run, wait }: Writing, Undoing { backup, atomic }: Undoing) -> Reconcile {
    Reconcile { dry_run, wait, backup, atomic, ..Reconcile::default() }
}

pub(crate) fn diff(DiffArgs { absent, shared }: DiffArgs) -> Outcome {
    let output = shared.output;
    let mut reply = shared.ask(diff::run, Reconcile::default(), |reconcile| diff::Request { reconcile, absent });
    let Reconciled { changes, .. } = reply.answer_or(Status::Failed)?;
    if output == TextOrJson::Json {
        terminal::print_json(&reply.json(&changes)?)?;
    } else {
        print_diff(&changes.diff)?;
        terminal::note(&changes.summary);
    }
    // A guard objects to a difference, which is shown. Any other error means that the input cannot be applied.
    let is_invalid = reply.diagnostics().iter().any(|found| found.is_error() && !cluster::is_guard(found));
    Ok(if is_invalid { Status::Failed } else { Status::findings_if(changes.changed || reply.has_errors()) })
}

pub(crate) fn apply(ApplyArgs { absent, writing, undoing, shared }: ApplyArgs) -> Outcome {
    let output = shared.output;
    let request = |reconcile| apply::Request { reconcile, absent };
    print_changes(shared.ask(apply::run, writes(writing, undoing), request), output)
}

pub(crate) fn install(InstallArgs { manifests, wait_for_node, writing, undoing, shared }: InstallArgs) -> Outcome {
    let output = shared.output;
    let request = |reconcile| install::Request { reconcile, manifests: manifests.into(), wait_for_node };
    print_changes(shared.ask(install::run, writes(writing, undoing), request), output)
}

/// Prints what a run wrote, even if it then failed, and gives its exit status.
pub(super) fn print_changes(mut reply: Reply<Reconciled>, output: TextOrJson) -> Outcome {
    let has_stopped = reply.has_failed() || reply.has_errors();
    match (&reply.answer, output) {
        (Some(answer), TextOrJson::Json) => terminal::print_json(&reply.json(answer)?)?,
        (Some(answer), _) if answer.changes.changed || !has_stopped => terminal::print(&listing(&answer.changes))?,
        _ => {}
    }
    reply.answer_or(Status::Findings).map(|_| Status::findings_if(has_stopped))
}

/// A line for each object, and the count.
fn listing(changes: &Changes) -> String {
    if !changes.changed {
        return format!("{}\n", changes.summary);
    }
    let lines =
        changes.objects.iter().map(|object| format!("{} {}\n", object.action.verb(changes.dry_run), object.describe()));
    let changed = if changes.dry_run { "would change" } else { "changed" };
    lines.chain([format!("{} {changed}, {} unchanged\n", changes.objects.len(), changes.unchanged)]).collect()
}

fn print_diff(diff: &str) -> std::io::Result<()> {
    terminal::print_styled(diff, |line| match line.chars().next() {
        _ if line.starts_with("--- ") || line.starts_with("+++ ") => Style::new().bold(),
        Some('-') => AnsiColor::Red.on_default(),
        Some('+') => AnsiColor::Green.on_default(),
        Some('@') => AnsiColor::Cyan.on_default(),
        _ => Style::new(),
    })
}
