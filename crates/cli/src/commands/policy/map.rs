//! `calicogen policy map`.

use calicogen::ops::common::Error;
use std::mem::ManuallyDrop;

use calicogen::ops::map::{self, Request};
use calicogen::policy::map::Format;

use super::source::SourceArgs;
use crate::input::one_of;
use crate::outcome::{Outcome, Status};
use crate::progress::Line;
use crate::terminal;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The format of the map
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    #[arg(value_parser = one_of::<Format>(&["text", "json", "dot", "html"]))]
    output: Format,

    /// Show only the workloads of this namespace; may be repeated
    #[arg(short, long, value_name = "NAMESPACE", value_delimiter = ',')]
    namespace: Vec<String>,

    #[command(flatten)]
    source: SourceArgs,
}

pub(super) fn run(Args { output, namespace, source }: Args) -> Outcome {
    let request = Request { source: source.source(), namespaces: namespace, format: Some(output) };
    // The process ends soon, which is quicker than freeing every pod.
    let answer = ManuallyDrop::new(source.overrides.ask(map::run, request).answer_or(Status::Findings)?);
    let line = Line::start();
    line.stage("mapping");
    answer.with_map(|map| {
        drop(line);
        if map.is_empty() {
            terminal::note(Error::NoWorkloads);
        }
        terminal::stream(|out| map.write(output, out))
    })??;
    Ok(Status::Clean)
}
