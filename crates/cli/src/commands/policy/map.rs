//! `calicogen policy map`.

use std::mem::ManuallyDrop;

use calicogen::ops::map::{self, Request};
use calicogen::policy::map::Format;
use clap::ValueEnum;

use super::source::{SourceArgs, note_no_workloads};
use crate::outcome::{Outcome, Status};
use crate::progress::Line;
use crate::terminal;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The format of the map
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t = Output::Text)]
    output: Output,

    /// Show only the workloads of this namespace; may be repeated
    #[arg(short, long, value_name = "NAMESPACE", value_delimiter = ',')]
    namespace: Vec<String>,

    #[command(flatten)]
    source: SourceArgs,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Output {
    Text,
    Json,
    Dot,
    Html,
}

pub(super) fn run(Args { output, namespace, source }: Args) -> Outcome {
    let format = match output {
        Output::Text => Format::Text,
        Output::Json => Format::Json,
        Output::Dot => Format::Dot,
        Output::Html => Format::Html,
    };
    let request = Request { source: source.source(), namespaces: namespace, format: Some(format) };
    // The process ends soon, which is quicker than freeing every pod.
    let answer = ManuallyDrop::new(source.overrides.ask(map::run, request).answer_or(Status::Findings)?);
    let line = Line::start();
    line.stage("mapping");
    answer.with_map(|map| {
        drop(line);
        if map.is_empty() {
            note_no_workloads();
        }
        terminal::stream(|out| map.write(format, out))
    })??;
    Ok(Status::Clean)
}
