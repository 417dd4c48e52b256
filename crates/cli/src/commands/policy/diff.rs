//! `calicogen policy diff`.

use std::io::Write;
use std::path::PathBuf;

use calicogen::ops::common::Input;
use calicogen::ops::policy_diff::{self, Answer, Request};
use clap::ValueHint;

use super::source::SourceArgs;
use crate::input::TextOrJson;
use crate::outcome::{Outcome, Status};
use crate::terminal;

#[derive(Debug, clap::Args)]
#[command(mut_arg("paths", |inputs| inputs.help("Inputs that both sides share, such as the pods")))]
pub(crate) struct Args {
    /// An input as it was; may be repeated. Without one, the change is from the shared inputs or the cluster alone
    #[arg(long, value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    before: Vec<PathBuf>,

    /// An input as it will be; may be repeated
    #[arg(long, value_name = "INPUT", required = true, value_hint = ValueHint::AnyPath)]
    after: Vec<PathBuf>,

    /// The format of the list
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t = TextOrJson::Text)]
    output: TextOrJson,

    /// Compare only the workloads of this namespace; may be repeated
    #[arg(short, long, value_name = "NAMESPACE", value_delimiter = ',')]
    namespace: Vec<String>,

    #[command(flatten)]
    source: SourceArgs,
}

pub(super) fn run(Args { before, after, output, namespace, source }: Args) -> Outcome {
    let (before, after) = (Input::of_paths(before), Input::of_paths(after));
    let request = Request { source: source.source(), before, after, namespaces: namespace };
    let Answer(difference) = source.overrides.ask(policy_diff::run, request).answer_or(Status::Failed)?;
    terminal::stream(|out| match output {
        TextOrJson::Text => write!(out, "{difference}"),
        TextOrJson::Json => writeln!(out, "{:#}", difference.to_json()),
    })?;
    Ok(Status::findings_if(!difference.shifts.is_empty()))
}
