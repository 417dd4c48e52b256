//! `calicogen explain`.

use calicogen::Version;
use calicogen::ops::{explain, schema};

use crate::outcome::{Outcome, Status};
use crate::{reply, terminal};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A rule's code, or a field such as Installation.calicoNetwork.mtu [default: list the rules]
    #[arg(value_name = "CODE|Kind.field.path")]
    topic: Option<String>,

    /// The Calico version whose schema to show [default: the newest]
    #[arg(long, value_name = "VERSION")]
    release: Option<Version>,
}

pub(super) fn run(Args { topic, release }: Args) -> Outcome {
    let request = explain::Request { topic, schema: schema::Request { release, ignore: Vec::new() } };
    terminal::print(&reply::ask(explain::run, request).answer_or(Status::Failed)?)?;
    Ok(Status::Clean)
}
