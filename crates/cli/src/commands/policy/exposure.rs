//! `calicogen policy exposure`.

use calicogen::ops::policy_exposure::{self, Request};

use super::source::SourceArgs;
use crate::input::TextOrJson;
use crate::outcome::{Outcome, Status};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The format of the lists
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t = TextOrJson::Text)]
    output: TextOrJson,

    /// List only the workloads of this namespace; may be repeated
    #[arg(short, long, value_name = "NAMESPACE", value_delimiter = ',')]
    namespace: Vec<String>,

    #[command(flatten)]
    source: SourceArgs,
}

pub(super) fn run(Args { output, namespace, source }: Args) -> Outcome {
    let request = Request { source: source.source(), namespaces: namespace };
    let answer = source.overrides.ask(policy_exposure::run, request).answer_or(Status::Findings)?;
    output.print(&answer, &answer.0)?;
    Ok(Status::Clean)
}
