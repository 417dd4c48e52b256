//! What the internet reaches through Services. A node may put its own address on such a connection, and a pod's policy
//! then takes it for one from inside the cluster.

use std::collections::BTreeMap;
use std::net::IpAddr;

use calicogen_core::net::Family;

use super::matrix::Access;
use crate::model::{Model, Outcome, PathFinder, Query, QueryEnd};
use crate::objects::{Name, Service, ServicePort};
use crate::sets::Traffic;

/// For a pod, by its number, and a Service: the pod's ports that `client` gets to on some path. It is the client who
/// picks the node, and it can try until it gets the backend.
pub(super) fn reached<'m>(model: &'m Model<'m>, client: IpAddr) -> BTreeMap<(usize, &'m Name), Access> {
    let services = model.state.network.services.values();
    let services: Vec<_> = services.filter(|it| it.is_published || !it.external_ips.is_empty()).collect();
    let mut reached: BTreeMap<_, Access> = BTreeMap::new();
    if services.is_empty() {
        return reached;
    }
    let (finder, family, from) = (PathFinder::new(model), Family::of(client), &QueryEnd::Outside(client));
    let nodes = finder.one_address_of_each_class(family);
    for service in services {
        for (to, traffic) in service.ports.iter().flat_map(|port| frontends(service, port, &nodes)) {
            let query = Query { from, to: &to, family, traffic: &traffic, source_port: None, shortlist: None };
            for path in finder.paths(&query) {
                let Outcome { maybe_allowed, maybe_denied } = path.outcome(&traffic);
                let Some((pod, last)) = path.destination.endpoint.zip(path.legs.last()) else { continue };
                if !maybe_allowed.is_empty() && path.backend.is_some() {
                    let access = reached.entry((pod, &service.name)).or_default();
                    let ports = if maybe_denied.is_empty() { &mut access.allowed } else { &mut access.undecided };
                    *ports = ports.union(&last.traffic);
                }
            }
        }
    }
    reached
}

/// Where a client outside connects for one port of a Service.
fn frontends<'m>(service: &'m Service, port: &ServicePort, nodes: &[IpAddr]) -> Vec<(QueryEnd<'m>, Traffic)> {
    let at = |address: &IpAddr, number| (QueryEnd::Address(*address), Traffic::port(port.protocol, number));
    let own = service.external_ips.iter().chain(&service.load_balancer_ips).map(|address| at(address, port.port));
    let host_network = port.node_port.into_iter().flat_map(|number| nodes.iter().map(move |node| at(node, number)));
    let known: Vec<_> = own.chain(host_network).collect();
    // In a manifest these are yet to be assigned. From outside, the cluster address is masqueraded as they will be.
    if known.is_empty() && !service.is_externally_local {
        return vec![(QueryEnd::Service(service), Traffic::port(port.protocol, port.port))];
    }
    known
}
