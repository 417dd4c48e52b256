//! The addresses that a flow may have had. It names none, so one stands in for each range that rules tell apart.

use std::net::IpAddr;

use calicogen_core::net::Family;

use super::ends::Network;
use crate::model::{Model, ReplicaGrouper};
use crate::objects::State;
use crate::sets::reserved::{NEVER_ROUTED, RFC_1918};
use crate::sets::{Addresses, Families, Point};

impl Network {
    /// Felix calls all of IPv6 public.
    pub(super) fn addresses(self) -> Addresses {
        match self {
            Self::Public => Families::BOTH.addresses().without(&Addresses::of_cidrs(&RFC_1918)),
            Self::Private => Addresses::of_cidrs(&RFC_1918),
        }
    }
}

/// The addresses that the state shows pods to have or to get.
pub(super) fn pod_addresses(state: &State) -> Addresses {
    let pods = state.pods_and_templates();
    pods.flat_map(|pod| pod.addresses.iter().copied()).collect::<Addresses>().union(&state.settings.pod_ranges)
}

/// The addresses that no endpoint holds, split into parts that neither a rule nor a flow log tells apart. It keeps the
/// widest range of each part.
#[derive(Debug)]
pub(super) struct AddressSamples(Vec<(IpAddr, IpAddr)>);

impl AddressSamples {
    pub(super) fn new(models: [&Model<'_>; 2]) -> Self {
        let shown = models.iter().map(|model| pod_addresses(model.state)).collect::<Addresses>().families();
        let families = if shown.is_empty() { Family::V4.into() } else { shown };
        let selectables = models.iter().flat_map(|model| &model.selectables);
        let held: Addresses = selectables.flat_map(|selectable| selectable.own_addresses()).copied().collect();
        // Flows show a connection to a Service with its backend.
        let of_services: Addresses = models.iter().map(|model| model.state.network.service_ranges.clone()).collect();
        let taken = held.union(&of_services).union(&NEVER_ROUTED);
        let free = [Network::Public, Network::Private].map(|network| network.addresses().without(&taken));

        let classes = ReplicaGrouper::new(&models).classes;
        let classes = families.iter().flat_map(|family| classes.members(family));
        let widest = |part: Addresses| {
            part.ranges().iter().copied().max_by_key(|&(first, last)| Addresses::between(first, last).size())
        };
        Self(classes.flat_map(|class| free.each_ref().map(|free| widest(class.intersection(free)))).flatten().collect())
    }

    /// One address of each part that lies in `addresses`.
    pub(super) fn samples(&self, addresses: &Addresses) -> impl Iterator<Item = IpAddr> {
        self.0.iter().map(|&(first, _)| first).filter(|&address| addresses.contains(address))
    }

    /// Takes one address out of each part that can spare it.
    pub(super) fn take(&mut self) -> Vec<IpAddr> {
        let take = |(first, last): &mut (IpAddr, IpAddr)| {
            let previous = last.previous().filter(|previous| previous >= first)?;
            Some(std::mem::replace(last, previous))
        };
        self.0.iter_mut().filter_map(take).collect()
    }
}
