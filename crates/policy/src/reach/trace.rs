//! An answer with each hop of the packet's way, as data and as text.

use std::collections::BTreeSet;
use std::fmt;
use std::net::IpAddr;

use calicogen_core::calico::node::Tunnel;
use calicogen_core::wording::escaped;
use serde::Serialize;

use super::answer::{Answer, Side, Verdict, write_notes, write_reasons};
use crate::model::{AddressOwner, Chain, Doubt, Event, Leg, PacketPath, PathFinder, Reason};
use crate::objects::Direction;

/// One thing that happens to a packet on its way.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Hop {
    /// `egress`, `ingress`, `untracked`, `pre-dnat`, `forward`, `dnat`, `snat` or `tunnel`.
    pub kind: &'static str,
    /// The node that it happens on, if its name is known.
    pub node: Option<String>,
    /// The host endpoint whose policies the packet meets.
    pub host_endpoint: Option<String>,
    /// The packet's source address after this hop, if the input shows it.
    pub source: Option<IpAddr>,
    /// Its destination address after this hop, if the input shows it.
    pub destination: Option<IpAddr>,
    /// Its protocol and port after this hop.
    pub port: String,
    /// What this hop alone does with it.
    pub verdict: Verdict,
    /// The rules that matched and the tiers that ended. A hop that filters nothing has none.
    pub reasons: Vec<Reason>,
    /// The hop in words.
    pub text: String,
}

/// An answer, and the way that the packet takes. Where it may take several, this is one of them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Trace {
    /// The verdict, and the hops summed up for each side.
    #[serde(flatten)]
    pub answer: Answer,
    /// From the source to the destination.
    pub hops: Vec<Hop>,
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.answer.headline())?;
        for hop in &self.hops {
            match hop.reasons.as_slice() {
                [] => writeln!(f, "\n{}", hop.text)?,
                reasons => write_reasons(f, &hop.text, hop.verdict, reasons)?,
            }
        }
        write_notes(f, &self.answer.notes)
    }
}

/// Puts the legs of one path into words.
pub(super) struct HopWriter<'a, 'm> {
    pub(super) finder: &'a PathFinder<'m>,
    pub(super) path: &'a PacketPath,
    pub(super) from: &'a str,
    pub(super) to: &'a str,
}

impl HopWriter<'_, '_> {
    pub(super) fn hops(&self) -> Vec<Hop> {
        self.path.legs.iter().map(|leg| self.hop(leg)).collect()
    }

    /// The hops of one side as one, up to the first that denies.
    pub(super) fn side(&self, hops: &[Hop], side: Direction) -> Side {
        let mut sum = Side { verdict: Verdict::Allow, reasons: Vec::new() };
        for (hop, leg) in hops.iter().zip(&self.path.legs).filter(|(_, leg)| leg.side == side) {
            let is_own = matches!(leg.event, Event::Own(_) | Event::Host { chain: Chain::Normal, .. });
            sum.reasons.extend(hop.reasons.iter().map(|reason| match is_own {
                true => reason.clone(),
                false => Reason { text: format!("{}: {}", hop.text, reason.text), ..reason.clone() },
            }));
            sum.verdict = sum.verdict.min(hop.verdict);
            if sum.verdict == Verdict::Deny {
                break;
            }
        }
        sum
    }

    fn hop(&self, leg: &Leg) -> Hop {
        let host_endpoint = match leg.event {
            Event::Host { endpoint, .. } => endpoint.map(|it| self.finder.model.selectables[it].name().to_string()),
            _ => None,
        };
        let (kind, text) = self.words(leg, host_endpoint.as_deref().unwrap_or("(automatic)"));
        Hop {
            kind,
            node: leg.node.and_then(|node| self.finder.nodes.name(node)).map(str::to_owned),
            host_endpoint,
            source: leg.source,
            destination: leg.destination,
            port: leg.traffic.to_string(),
            verdict: Verdict::of(&leg.walk.outcome),
            reasons: leg.walk.steps.iter().map(|step| self.finder.model.reason(step)).collect(),
            text: escaped(text),
        }
    }

    fn words(&self, leg: &Leg, endpoint: &str) -> (&'static str, String) {
        let on = leg.node.map(|node| self.node_label(node)).unwrap_or_default();
        let target = self.path.backend.as_deref().unwrap_or(self.to);
        let own = |direction| match direction {
            Direction::Egress => format!("egress from {}", self.from),
            Direction::Ingress => format!("ingress to {target}"),
        };
        match leg.event {
            Event::Own(direction) => (direction.key(), own(direction)),
            Event::Host { chain, direction, tunnel, .. } => {
                let (kind, adjective) = match chain {
                    Chain::Normal => {
                        return (direction.key(), format!("{}, at host endpoint {endpoint}", own(direction)));
                    }
                    Chain::Untracked => ("untracked", "untracked"),
                    Chain::PreDnat => ("pre-dnat", "pre-DNAT"),
                    Chain::Forward => ("forward", "forwarded"),
                };
                let outer = tunnel.map(|tunnel| format!(", for the outer {} packet", name_of(tunnel)));
                (kind, format!("{adjective} {direction} at host endpoint {endpoint}{}", outer.unwrap_or_default()))
            }
            Event::Translation(ref service) if leg.walk.steps.is_empty() => {
                ("dnat", format!("on {on}: {service} sends it to {target} on {}", leg.traffic))
            }
            Event::Translation(ref service) => ("dnat", format!("{service} on {on}")),
            Event::SourceChange(why) => {
                let owner = if leg.unaddressed[0] == Some(AddressOwner::Tunnel) { "tunnel" } else { "node" };
                let address = leg.source.map_or_else(|| format!("the {owner}'s address"), |it| it.to_string());
                ("snat", format!("on {on}: the source becomes {address}, since {why}"))
            }
            Event::Tunnel(tunnel, next) => {
                ("tunnel", format!("{} tunnel from {on} to {}", name_of(tunnel), self.node_label(next)))
            }
        }
    }

    fn node_label(&self, node: usize) -> String {
        self.path.remarks.unseen_nodes.get(&node).cloned().unwrap_or_else(|| self.finder.nodes.label(node))
    }

    /// What to add to the input, for each doubt on the way.
    pub(super) fn remedies(&self) -> BTreeSet<&'static str> {
        let mut remedies = BTreeSet::new();
        for leg in &self.path.legs {
            for doubt in leg.walk.steps.iter().filter_map(|step| step.doubt) {
                let owners = leg.unaddressed.into_iter().flatten().filter(|_| doubt == Doubt::Address);
                remedies.extend(owners.map(AddressOwner::remedy).chain(doubt.remedy()));
            }
        }
        remedies
    }
}

fn name_of(tunnel: Tunnel) -> &'static str {
    match tunnel {
        Tunnel::Ipip => "IP-in-IP",
        Tunnel::Vxlan => "VXLAN",
        Tunnel::Wireguard => "WireGuard",
    }
}
