//! `calicogen schema`.

use calicogen::Version;
use calicogen::ops::schema;

use crate::outcome::{Outcome, Status};
use crate::{reply, terminal};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The Calico version whose fields to offer [default: the newest]
    #[arg(long, value_name = "VERSION")]
    release: Option<Version>,
}

pub(super) fn run(Args { release }: Args) -> Outcome {
    let request = schema::Request { release, ignore: Vec::new() };
    terminal::print_json(&reply::ask(schema::run, request).answer_or(Status::Failed)?)?;
    Ok(Status::Clean)
}
