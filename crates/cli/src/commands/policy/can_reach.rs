//! `calicogen policy can-reach`.

use calicogen::ops::can_reach::{self, Request};
use calicogen::policy::reach::{Target, Verdict};
use calicogen::policy::sets::Traffic;
use std::num::NonZeroU16;

use super::source::SourceArgs;
use crate::input::TextOrJson;
use crate::outcome::{Outcome, Status};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Who connects: NAMESPACE/NAME of a pod or workload, or an address
    #[arg(long, value_name = "A")]
    from: Target,

    /// To whom: NAMESPACE/NAME of a pod or workload, svc/NAMESPACE/NAME of a Service, or an address
    #[arg(long, value_name = "B")]
    to: Target,

    /// The protocol and port, such as tcp/80, udp/53, icmp/8 or ip/47
    #[arg(long, value_name = "PROTOCOL/PORT")]
    port: Traffic,

    /// The source port, for rules that match one
    #[arg(long, value_name = "PORT", value_parser = clap::value_parser!(u16).range(1..))]
    source_port: Option<u16>,

    /// Connect over IPv6 where both ends have both families
    #[arg(long)]
    ipv6: bool,

    /// The format of the answer
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t = TextOrJson::Text)]
    output: TextOrJson,

    #[command(flatten)]
    source: SourceArgs,
}

pub(super) fn run(Args { from, to, port, source_port, ipv6, output, source }: Args) -> Outcome {
    let (source_port, ip_version) = (source_port.and_then(NonZeroU16::new), ipv6.then_some(6));
    let request = Request { source: source.source(), from, to, port, source_port, ip_version };
    let answer = source.overrides.ask(can_reach::run, request).answer_or(Status::Failed)?;
    output.print(&answer, &answer)?;
    Ok(match answer.answer.verdict {
        Verdict::Allow => Status::Clean,
        Verdict::Deny => Status::Findings,
        Verdict::Undecided => Status::Failed,
    })
}
