//! `calicogen explain`.

use calicogen::{Version, explain};

use crate::{Outcome, Status, terminal};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A rule's code, or a field such as Installation.calicoNetwork.mtu [default: list the rules]
    #[arg(value_name = "CODE|Kind.field.path")]
    topic: Option<String>,

    /// The Calico version whose schema to show [default: the newest]
    #[arg(long, value_name = "VERSION")]
    release: Option<Version>,
}

pub(super) fn run(args: &Args) -> Outcome {
    let release = args.release.map(Version::release).unwrap_or_default();
    let page = args.topic.as_deref().map_or_else(|| Ok(explain::index()), |topic| explain::topic(topic, release))?;
    terminal::print(&page)?;
    Ok(Status::Clean)
}
