//! Reads what holds for the whole cluster: its nodes, pools and Services, and what Felix drops by itself.

use calicogen_core::calico::node::Nodes;
use calicogen_core::calico::{Pool, PoolSource};
use calicogen_core::net::Cidr;
use calicogen_core::operator::Installation;
use calicogen_core::{Document, Field, Kind, Project};

use super::fields::number;
use crate::objects::{IpPool, Network, Settings};
use crate::sets::Addresses;

pub(super) fn read(project: &Project, live: &[Document]) -> (Settings, Network) {
    let facts = &project.settings.cluster;
    let mut settings = Settings { release: project.release(), ..Settings::default() };
    let (mut network, mut pools) = (Network::default(), Vec::new());
    for document in live.iter().chain(&project.documents) {
        network.read(document);
        match document.calico_kind() {
            Some(Kind::IPPool) => pools.push(Pool::of_ip_pool(document)),
            Some(Kind::Installation) => {
                pools.extend(Installation::new(document, project.settings.version_or_newest(), &[]).pools());
                network.dataplane =
                    document.spec().dig("calicoNetwork.linuxDataplane").as_str().unwrap_or_default().into();
            }
            Some(Kind::FelixConfiguration) if document.name() == "default" => felix(&document.spec(), &mut settings),
            _ => {}
        }
    }
    network.add_api_service();
    pools.retain(|pool| pool.source != PoolSource::Implied);
    // A later pool replaces an earlier one of the same range.
    for pool in pools.iter().rev().filter_map(ip_pool) {
        if network.pools.iter().all(|later| later.cidr != pool.cidr) {
            network.pools.push(pool);
        }
    }
    let pools = pools.iter().filter(|pool| pool.allows("Workload")).filter_map(|pool| pool.cidr);
    settings.pod_ranges = Addresses::of_nets(pools.map(Cidr::net).chain(facts.pod_cidrs.iter().copied()));
    settings.node_ranges = Addresses::of_nets(facts.node_cidrs.iter().copied());
    network.service_ranges = Addresses::of_nets(facts.service_cidrs.iter().copied());
    network.nodes =
        Some(Nodes::over(live, project)).filter(|nodes| !nodes.is_empty()).unwrap_or_else(|| Nodes::of(project));
    (settings, network)
}

fn ip_pool(pool: &Pool<'_>) -> Option<IpPool> {
    Some(IpPool {
        cidr: pool.cidr?.masked(),
        encapsulation: pool.encapsulation.unwrap_or_default(),
        masquerades: pool.masquerades(),
        serves_pods: pool.serves("Workload"),
    })
}

fn felix(spec: &Field<'_>, settings: &mut Settings) {
    let port = number(&spec.get("vxlanPort")).unwrap_or(Settings::VXLAN_PORT);
    settings.blocked_vxlan_port = (!spec.get("allowVXLANPacketsFromWorkloads").is_true()).then_some(port);
    settings.blocks_ipip = !spec.get("allowIPIPPacketsFromWorkloads").is_true();
}
