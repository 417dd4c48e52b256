//! `calicogen policy diff`.

use std::fmt::Display;
use std::path::PathBuf;

use calicogen::ops::common::{FlowsInput, Input};
use calicogen::ops::policy_diff::{self, Answer, Request};
use calicogen::wording::first_few;
use clap::ValueHint;

use super::source::SourceArgs;
use crate::input::TextOrJson;
use crate::outcome::{Outcome, Status};
use crate::terminal;

const UNEXPLAINED_NAMED: usize = 3;

#[derive(Debug, clap::Args)]
#[command(mut_arg("paths", |inputs| inputs.help("The change itself; with --after, what both sides share, such as the pods")))]
pub(crate) struct Args {
    /// An input as it was; may be repeated. Without one, the change is from the shared inputs or the cluster alone
    #[arg(long, value_name = "INPUT", requires = "after", value_hint = ValueHint::AnyPath)]
    before: Vec<PathBuf>,

    /// An input as it will be; may be repeated
    #[arg(long, value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    #[arg(required_unless_present_any = ["base", "kubeconfig", "context"])]
    after: Vec<PathBuf>,

    /// A checkout from before the change: compare the inputs or data there with the same ones here
    #[arg(long, value_name = "DIR", conflicts_with_all = ["before", "after"], value_hint = ValueHint::DirPath)]
    base: Option<PathBuf>,

    /// List only the connections in this file of Whisker's flows, the busiest first; `-` for standard input
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    flows: Option<PathBuf>,

    /// Compare with the cluster as `apply --prune` would leave it
    #[arg(long, help_heading = "Cluster")]
    prune: bool,

    /// The inventory's name, whose objects are pruned [default: its `name`]
    #[arg(long, value_name = "NAME", requires = "prune", help_heading = "Cluster")]
    name: Option<String>,

    /// The format of the list
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t = TextOrJson::Text)]
    output: TextOrJson,

    /// Compare only the workloads of this namespace; may be repeated
    #[arg(short, long, value_name = "NAMESPACE", value_delimiter = ',')]
    namespace: Vec<String>,

    #[command(flatten)]
    source: SourceArgs,
}

pub(super) fn run(Args { before, after, base, flows, prune, name, output, namespace, source }: Args) -> Outcome {
    let (before, after, flows) = (Input::of_paths(before), Input::of_paths(after), flows.map(FlowsInput::Path));
    let mut request = Request { source: source.source(), before, after, base, namespaces: namespace, flows, prune };
    request.source.checks.name = name;
    let answer = source.overrides.ask(policy_diff::run, request).answer_or(Status::Failed)?;
    let (text, differs, unexplained): (&dyn Display, _, &[String]) = match &answer {
        Answer::AllPairs(difference) => (difference, !difference.shifts.is_empty(), &[]),
        Answer::Observed(difference) => (difference, !difference.changes.is_empty(), &difference.unexplained),
    };
    output.print(&answer, text)?;
    if !unexplained.is_empty() {
        terminal::note(format!(
            "both sides deny what the flows show getting through, so the input lacks a policy, label or named port: {}",
            first_few(unexplained, UNEXPLAINED_NAMED),
        ));
    }
    if matches!(&answer, Answer::Observed(difference) if difference.skips_staged) {
        terminal::note("staged policies were left out; pass --staged to see what enforcing them would do");
    }
    Ok(Status::findings_if(differs))
}
