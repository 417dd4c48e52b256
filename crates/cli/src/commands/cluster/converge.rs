//! `calicogen diff`, `apply` and `install`.

use std::path::PathBuf;

use anstyle::{AnsiColor, Style};
use calicogen::cluster::{self, Changes, Digests, Install, Mode, Options, Run, Undo, UndoableRun};
use calicogen::download::Location;
use calicogen::{Diagnostic, Overrides, load};
use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum, ValueHint};
use serde_json::Value;

use super::Connection;
use crate::commands::TextOrJson;
use crate::input::InputArgs;
use crate::passed_over::Reporter;
use crate::{Outcome, Status, progress, terminal};

#[derive(Debug, Args)]
struct Shared {
    /// Who owns the applied objects; needed for pruning [default: the inventory's `name`]
    #[arg(long, value_name = "NAME")]
    name: Option<String>,

    /// Also remove what this name applied before and no longer holds
    #[arg(long)]
    prune: bool,

    /// Lift a guard; may be repeated
    #[arg(long, value_name = "GUARD", value_delimiter = ',', value_parser = PossibleValuesParser::new(cluster::guards()))]
    allow: Vec<String>,

    /// The format of the result
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t = TextOrJson::Text)]
    output: TextOrJson,

    #[command(flatten)]
    connection: Connection,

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
    /// How to install [default: as the cluster runs, else operator]
    #[arg(long, value_enum)]
    mode: Option<ModeArg>,

    /// A mirror or folder that holds Calico's manifests [default: the release's URL]
    #[arg(long, value_name = "DIR|URL")]
    source: Option<String>,

    /// The digest of a manifest, for a version that has none built in; may be repeated
    #[arg(long, value_name = "[FILE=]DIGEST")]
    sha256: Vec<String>,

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

#[derive(Debug, Clone, Copy, ValueEnum)]
enum ModeArg {
    Operator,
    Manifest,
}

impl Shared {
    /// Runs with these flags on top of `options`, and shows the diagnostics.
    fn run(&self, options: Options, undo: &Undo) -> Result<(UndoableRun, Reporter), load::ReadError> {
        let (inputs, passed_over) = self.input.overrides.read(&self.input.paths)?;
        let overrides =
            Overrides { name: self.name.clone(), allow: self.allow.clone(), ..self.input.overrides.to_overrides() };
        let options = Options { target: self.connection.target(), overrides, prune: self.prune, ..options };
        let ended =
            progress::during(|observer| cluster::converge_undoably(inputs, &Options { observer, ..options }, undo));
        terminal::diagnostics(&ended.run.checked.diagnostics);
        passed_over.of(&ended.run.checked).show();
        Ok((ended, passed_over))
    }
}

pub(crate) fn diff(args: &DiffArgs) -> Outcome {
    let options = Options { absent: args.absent, dry_run: true, ..Options::default() };
    let (UndoableRun { run, .. }, passed_over) = args.shared.run(options, &Undo::default())?;
    if let Some(error) = run.error {
        return Err(error.into());
    }
    let Some(changes) = run.changes else { return Ok(Status::Failed) };
    if args.shared.output == TextOrJson::Json {
        terminal::print_json(&passed_over.of(&run.checked).added_to(serde_json::to_value(&changes)?))?;
    } else {
        print_diff(&changes.diff)?;
        terminal::note(&changes.summary);
    }
    // A guard stands against a difference, which is shown. Any other error means that the input cannot be applied.
    let is_invalid = run.checked.diagnostics.iter().any(|found| found.is_error() && !cluster::is_guard(found));
    Ok(match (is_invalid, changes.changed || run.checked.has_errors()) {
        (true, _) => Status::Failed,
        (false, true) => Status::Findings,
        (false, false) => Status::Clean,
    })
}

pub(crate) fn apply(args: &ApplyArgs) -> Outcome {
    write(&args.shared, &args.writing, &args.undoing, Options { absent: args.absent, ..Options::default() })
}

pub(crate) fn install(args: &InstallArgs) -> Outcome {
    let mut digests = Digests::default();
    for given in &args.sha256 {
        let (file, digest) =
            given.split_once('=').map_or((None, given.as_str()), |(file, digest)| (Some(file), digest));
        digests.add(file, digest)?;
    }
    let install = Install {
        mode: args.mode.map(|mode| match mode {
            ModeArg::Operator => Mode::Operator,
            ModeArg::Manifest => Mode::Manifest,
        }),
        // Parsed here, since clap would repeat a bad URL with its password.
        source: args.source.as_deref().map(Location::parse).transpose()?,
        digests,
        wait_for_node: args.wait_for_node.clone(),
    };
    write(&args.shared, &args.writing, &args.undoing, Options { install: Some(install), ..Options::default() })
}

fn write(shared: &Shared, writing: &Writing, undoing: &Undoing, options: Options) -> Outcome {
    let undo = Undo::new(undoing.backup.clone(), undoing.atomic);
    let (ended, passed_over) =
        shared.run(Options { dry_run: writing.dry_run, wait: writing.wait, ..options }, &undo)?;
    let Run { checked, changes, error } = &ended.run;
    let json = (shared.output == TextOrJson::Json).then(|| ended.result()).transpose()?;
    let json = json.filter(|_| changes.is_some()).map(|result| passed_over.of(checked).added_to(result));
    conclude(changes.as_ref(), json, &checked.diagnostics, error.clone())
}

/// Prints what a run wrote, as `json` if that was asked for, and gives its exit status.
pub(super) fn conclude(
    changes: Option<&Changes>,
    json: Option<Value>,
    diagnostics: &[Diagnostic],
    error: Option<String>,
) -> Outcome {
    let stopped = error.is_some() || diagnostics.iter().any(Diagnostic::is_error);
    if let Some(json) = json {
        terminal::print_json(&json)?;
    } else if let Some(changes) = changes.filter(|changes| changes.changed || !stopped) {
        terminal::print(&listing(changes))?;
    }
    match error {
        Some(error) => Err(error.into()),
        None => Ok(if stopped { Status::Findings } else { Status::Clean }),
    }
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
