//! `calicogen policy suggest`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use calicogen::ops::common::FlowsInput;
use calicogen::ops::policy_suggest::{self, Request};
use clap::ValueHint;

use super::source::SourceArgs;
use crate::outcome::{Outcome, Status};
use crate::terminal;

/// How many items of a note are repeated on standard error.
const ITEMS_NAMED: usize = 3;

#[derive(Debug, clap::Args)]
#[command(mut_arg("paths", |inputs| inputs.help("Inputs with the pods and policies that exist, to make selectors exact")))]
#[command(mut_arg("staged", |staged| staged.hide(true).conflicts_with("enforce")))]
pub(crate) struct Args {
    /// What Whisker's /flows answers, or one flow on each line; `-` for standard input
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    flows: PathBuf,

    /// Write policies only for this namespace; may be repeated [default: all but the cluster's own]
    #[arg(short, long, value_name = "NAMESPACE", value_delimiter = ',')]
    namespace: Vec<String>,

    /// Write policies that are enforced, and not staged ones
    #[arg(long)]
    enforce: bool,

    #[command(flatten)]
    source: SourceArgs,
}

pub(super) fn run(Args { flows, namespace, enforce, source }: Args) -> Outcome {
    let flows = Some(FlowsInput::Path(flows));
    let request = Request { source: source.source(), flows, namespaces: namespace, enforce };
    let suggestion = source.overrides.ask(policy_suggest::run, request).answer_or(Status::Findings)?;
    terminal::print(&suggestion.to_string())?;
    // The notes are comments in the output, which a terminal has shown already.
    for note in suggestion.notes.iter().filter(|_| !io::stdout().is_terminal()) {
        let more = (note.items.len() > ITEMS_NAMED).then(|| format!("and {} more", note.items.len() - ITEMS_NAMED));
        terminal::note_with_items(format!("{}:", note.text), note.items.iter().take(ITEMS_NAMED).chain(&more));
    }
    Ok(Status::Clean)
}
