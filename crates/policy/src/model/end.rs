//! One end of a connection, and whether it is what a rule asks for.

use std::net::IpAddr;

use calicogen_core::net::Family;
use compact_str::CompactString;

use super::doubt::Doubt;
use super::resolved::Model;
use super::selectable::Selectable;
use crate::objects::{Name, Selection, Settings, Side};
use crate::sets::{Addresses, Traffic};

/// The IPv4 ranges that are not routed on the internet, and so can hold pods.
const PRIVATE_RANGES: [&str; 6] =
    ["10.0.0.0/8", "100.64.0.0/10", "172.16.0.0/12", "192.168.0.0/16", "198.18.0.0/15", "240.0.0.0/4"];

/// Whether a condition matches. The order makes `min` a conjunction and `max` a disjunction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Matches {
    No,
    Maybe(Doubt),
    Yes,
}

impl Matches {
    fn negated(self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::Yes => Self::No,
            maybe => maybe,
        }
    }
}

/// The source or the destination of a connection.
#[derive(Debug, Clone)]
pub(crate) struct End {
    /// The pod or host whose policy applies here.
    pub(crate) endpoint: Option<usize>,
    /// One address, or all that a pod without one may get.
    addresses: Addresses,
    /// A selector stands for addresses, so it matches if it selects any of these.
    selectables: Vec<(usize, Matches)>,
}

impl End {
    /// The objects that a selector could find at this end.
    pub(super) fn selectables(&self) -> impl Iterator<Item = usize> {
        self.selectables.iter().map(|&(object, _)| object)
    }

    fn is_in(&self, addresses: &Addresses) -> Matches {
        if !addresses.overlaps(&self.addresses) {
            Matches::No
        } else if addresses.covers(&self.addresses) {
            Matches::Yes
        } else {
            Matches::Maybe(Doubt::Address)
        }
    }
}

/// How an end meets one side of a rule.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct SideMatch {
    pub(super) holds: Matches,
    /// The end's own ports for which it does; `None` for all.
    pub(super) ports: Option<Traffic>,
}

/// Where a pod's address may lie: in the pools or, if the input has none, in a private range.
fn pod_space(settings: &Settings, family: Family) -> Addresses {
    let pools = settings.pod_ranges.in_family(family);
    match family {
        _ if !pools.is_empty() => pools,
        Family::V4 => Addresses::of_nets(PRIVATE_RANGES.iter().filter_map(|net| net.parse().ok())),
        Family::V6 => Addresses::of_family(family),
    }
}

impl Model<'_> {
    /// An address. If an endpoint holds it, it is that endpoint.
    pub(crate) fn end_at(&self, address: IpAddr) -> End {
        let endpoints = self.endpoints_at(address);
        self.end(endpoints.first().copied(), Addresses::between(address, address), endpoints)
    }

    /// An endpoint; `None` if it has addresses, and none of this family.
    pub(crate) fn end_of(&self, endpoint: usize, family: Family) -> Option<End> {
        let selectable = self.selectables[endpoint];
        if selectable.own_addresses().is_empty() && matches!(selectable, Selectable::Pod(_)) {
            return Some(self.end(Some(endpoint), pod_space(&self.state.settings, family), &[endpoint]));
        }
        let &address = selectable.own_addresses().iter().find(|&&address| Family::of(address) == family)?;
        Some(End { endpoint: Some(endpoint), ..self.end_at(address) })
    }

    /// Some node, for a pod that will use its node's network.
    pub(crate) fn end_on_a_node(&self, family: Family) -> End {
        let nodes = self.state.settings.node_ranges.in_family(family);
        self.end(None, if nodes.is_empty() { Addresses::of_family(family) } else { nodes }, &[])
    }

    fn end(&self, endpoint: Option<usize>, addresses: Addresses, endpoints: &[usize]) -> End {
        let mut end =
            End { endpoint, addresses, selectables: endpoints.iter().map(|&own| (own, Matches::Yes)).collect() };
        for (number, selectable) in self.selectables.iter().enumerate().rev() {
            let Selectable::Set(set) = selectable else { break };
            let holds = end.is_in(&set.addresses);
            end.selectables.extend((holds != Matches::No).then_some((number, holds)));
        }
        end
    }

    pub(crate) fn match_side(&self, side: &Side, end: &End) -> SideMatch {
        let mut holds = side.nets.as_ref().map_or(Matches::Yes, |nets| end.is_in(nets));
        if let Some(selection) = &side.selection {
            holds = holds.min(self.is_selected(selection, end));
        }
        if let Some(selection) = &side.not_selection {
            holds = holds.min(self.is_selected(selection, end).negated());
        }
        if holds == Matches::No {
            return SideMatch { holds, ports: None };
        }
        let ports = side.ports.as_ref().map(|ports| {
            let named = |names| self.named_ports(names, side.selection.as_ref(), end);
            ports.numbers.union(&named(&ports.names)).without(&ports.not_numbers.union(&named(&ports.not_names)))
        });
        SideMatch { holds, ports }
    }

    /// How an end meets a rule's `services`. The ports are those that it serves.
    pub(crate) fn match_service(&self, service: &Name, end: &End) -> SideMatch {
        let Some(slices) = self.backends(service) else {
            return SideMatch { holds: Matches::Maybe(Doubt::Service), ports: None };
        };
        let holds = slices.iter().map(|slice| end.is_in(&slice.addresses)).max().unwrap_or(Matches::No);
        let holding = slices.iter().filter(|slice| end.is_in(&slice.addresses) != Matches::No);
        SideMatch { holds, ports: Some(holding.map(|slice| slice.ports.clone()).collect()) }
    }

    fn is_selected(&self, selection: &Selection, end: &End) -> Matches {
        let selected = end.selectables.iter().filter(|&&(selectable, _)| selection.matches(self.identity(selectable)));
        selected.map(|&(_, holds)| holds).max().unwrap_or(Matches::No)
    }

    /// A name is looked up on the endpoints at this end that the rule's own selector picks.
    fn named_ports(&self, names: &[CompactString], selection: Option<&Selection>, end: &End) -> Traffic {
        let picked =
            |selectable: &usize| selection.is_none_or(|selection| selection.matches(self.identity(*selectable)));
        let selectables = end.selectables().filter(picked);
        let ports = selectables
            .flat_map(|selectable| self.selectables[selectable].ports())
            .filter(|port| names.contains(&port.name));
        ports.map(|port| Traffic::port(port.protocol, port.port)).collect()
    }
}
