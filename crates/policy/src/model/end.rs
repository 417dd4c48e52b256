//! One end of a connection, and whether it is what a rule asks for.

use std::net::IpAddr;

use calicogen_core::net::{Family, Protocol};
use compact_str::CompactString;

use super::doubt::Doubt;
use super::resolved::Model;
use super::selectable::Selectable;
use crate::objects::{Name, Selection, Service, Settings, Side};
use crate::sets::{Addresses, Traffic, first_of_family, reserved};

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
    pub(crate) owner: AddressOwner,
}

/// What has an end's address.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum AddressOwner {
    Endpoint,
    /// A node, and with it the pods on its network.
    Node,
    Tunnel,
    Service,
    Outside,
}

impl AddressOwner {
    /// How to give its address.
    pub(crate) fn remedy(self) -> &'static str {
        match self {
            Self::Endpoint | Self::Outside => "give the workload's `addresses`, or add the IP pools",
            Self::Node => "add the Nodes, or give `address` under `nodes`, or `cluster.node_cidrs`",
            Self::Tunnel => "add the cluster's Nodes, whose annotations have their tunnel addresses",
            Self::Service => "give the Service's `clusterIP`, or `cluster.service_cidrs`",
        }
    }
}

impl End {
    /// The objects that a selector could find at this end.
    pub(super) fn selectables(&self) -> impl Iterator<Item = usize> {
        self.selectables.iter().map(|&(object, _)| object)
    }

    /// `None` if the input does not show which address it has.
    pub(crate) fn address(&self) -> Option<IpAddr> {
        match *self.addresses.ranges() {
            [(first, last)] if first == last => Some(first),
            _ => None,
        }
    }

    /// Whether the two have the same address, or lack one in the same way.
    pub(super) fn is_at(&self, other: &Self) -> bool {
        self.addresses == other.addresses
    }

    /// Whether its address may be one of these.
    pub(crate) fn overlaps(&self, addresses: &Addresses) -> bool {
        addresses.overlaps(&self.addresses)
    }

    pub(super) fn is_in(&self, addresses: &Addresses) -> Matches {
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
        Family::V4 => reserved::PRIVATE.in_family(family),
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
        let address = first_of_family(selectable.own_addresses(), family)?;
        Some(End { endpoint: Some(endpoint), ..self.end_at(address) })
    }

    /// A node, at an address or else at any that a node may have.
    pub(super) fn end_on_a_node(&self, address: Option<IpAddr>, family: Family) -> End {
        let unknown = || self.end_within(&self.state.settings.node_ranges, Addresses::of_family(family), family);
        End { owner: AddressOwner::Node, ..address.map_or_else(unknown, |address| self.end_at(address)) }
    }

    /// A Service's cluster address that is not in the input.
    pub(super) fn end_of_a_service(&self, family: Family) -> End {
        let end = self.end_within(&self.state.network.service_ranges, reserved::PRIVATE.in_family(family), family);
        End { owner: AddressOwner::Service, ..end }
    }

    /// A tunnel's address that is not in the input.
    pub(super) fn end_in_pools(&self, family: Family) -> End {
        let pools = self.state.network.pools.iter().map(|pool| pool.cidr.net());
        let space = Some(Addresses::of_nets(pools).in_family(family)).filter(|space| !space.is_empty());
        let space = space.unwrap_or_else(|| pod_space(&self.state.settings, family));
        End { owner: AddressOwner::Tunnel, ..self.end(None, space, &[]) }
    }

    /// Somewhere in `known` or, if that lacks the family, in `otherwise` and outside the pools.
    fn end_within(&self, known: &Addresses, otherwise: Addresses, family: Family) -> End {
        let known = Some(known.in_family(family)).filter(|known| !known.is_empty());
        self.end(None, known.unwrap_or_else(|| otherwise.without(&self.state.settings.pod_ranges)), &[])
    }

    fn end(&self, endpoint: Option<usize>, addresses: Addresses, endpoints: &[usize]) -> End {
        let mut end = End {
            endpoint,
            addresses,
            selectables: endpoints.iter().map(|&own| (own, Matches::Yes)).collect(),
            owner: if endpoint.is_some() { AddressOwner::Endpoint } else { AddressOwner::Outside },
        };
        for (number, selectable) in self.selectables.iter().enumerate().rev() {
            let Selectable::Set(set) = selectable else { break };
            let holds = end.is_in(&set.addresses);
            end.selectables.extend((holds != Matches::No).then_some((number, holds)));
        }
        end
    }

    /// All that one side of a rule can tell about an end. It treats ends alike for which this is equal.
    pub(crate) fn match_with_service(&self, side: &Side, end: &End) -> (SideMatch, Option<SideMatch>) {
        (self.match_side(side, end), side.service.as_ref().map(|name| self.match_service(name, end)))
    }

    /// How an end meets one side of a rule, apart from its `services`.
    pub(super) fn match_side(&self, side: &Side, end: &End) -> SideMatch {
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
    pub(super) fn match_service(&self, service: &Name, end: &End) -> SideMatch {
        let pod = end.endpoint.filter(|&endpoint| self.pod(endpoint).is_some());
        let Some(backends) = self.backends(service) else {
            // The API server is never a pod on the cluster's own network, and speaks only TCP.
            let is_api_server = *service == Service::of_api_server();
            let holds = if is_api_server && pod.is_some() { Matches::No } else { Matches::Maybe(Doubt::Service) };
            return SideMatch { holds, ports: is_api_server.then(|| Traffic::protocol(Protocol::TCP)) };
        };
        let mut found: Vec<(Matches, Traffic)> = Vec::new();
        // The selector settles whether a pod that has no address yet will be listed.
        if pod.is_none() || end.address().is_some() || backends.selector().is_none() {
            found.extend(backends.slices.iter().map(|slice| (end.is_in(&slice.addresses), slice.ports.clone())));
        }
        let selected = pod.and_then(|pod| backends.selected.binary_search_by_key(&pod, |&(number, _)| number).ok());
        found.extend(selected.map(|index| (Matches::Yes, backends.ports_of(backends.selected[index].1))));
        let is_private = || end.address().is_some_and(|address| reserved::PRIVATE.contains(address));
        let may_be_a_node = || end.owner == AddressOwner::Outside && !self.state.network.has_all_nodes && is_private();
        for pod in &backends.host_network {
            let scheduling = self.state.network.scheduling(pod);
            let holds = match pod.addresses.as_slice() {
                [] if may_be_a_node() => Matches::Maybe(Doubt::Service),
                [] if end.owner != AddressOwner::Node => Matches::No,
                [] if scheduling.is_some_and(|it| it.on_every_node && it.node_selector.iter().next().is_none()) => {
                    Matches::Yes
                }
                [] => Matches::Maybe(Doubt::Service),
                addresses => end.is_in(&addresses.iter().copied().collect()),
            };
            found.push((holds, backends.ports_of(pod)));
        }
        found.retain(|(holds, _)| *holds != Matches::No);
        let holds = found.iter().map(|&(holds, _)| holds).max().unwrap_or(Matches::No);
        SideMatch { holds, ports: Some(found.into_iter().map(|(_, ports)| ports).collect()) }
    }

    fn is_selected(&self, selection: &Selection, end: &End) -> Matches {
        let selected = end.selectables.iter().filter(|&&(selectable, _)| selection.matches(self.identity(selectable)));
        selected.map(|&(_, holds)| holds).max().unwrap_or(Matches::No)
    }

    /// A name is looked up on the endpoints at this end that the rule's own selector picks.
    fn named_ports(&self, names: &[CompactString], selection: Option<&Selection>, end: &End) -> Traffic {
        let picked =
            |selectable: &usize| selection.is_none_or(|selection| selection.matches(self.identity(*selectable)));
        end.selectables().filter(picked).map(|selectable| self.selectables[selectable].ports_named(names)).collect()
    }
}
