//! Reads what holds for the whole cluster: where pods get their addresses, and what Felix drops by itself.

use calicogen_core::calico::{Pool, PoolSource};
use calicogen_core::net::Cidr;
use calicogen_core::operator::Installation;
use calicogen_core::{Document, Field, Kind, Project};

use super::fields::number;
use crate::objects::Settings;
use crate::sets::Addresses;

pub(super) fn read(project: &Project, live: &[Document]) -> Settings {
    let facts = &project.settings.cluster;
    let mut settings = Settings { release: project.release(), ..Settings::default() };
    let mut pools = Vec::new();
    for document in live.iter().chain(&project.documents) {
        match document.calico_kind() {
            Some(Kind::IPPool) => pools.push(Pool::of_ip_pool(document)),
            Some(Kind::Installation) => {
                pools.extend(Installation::new(document, project.settings.version_or_newest(), &[]).pools());
            }
            Some(Kind::FelixConfiguration) if document.name() == "default" => felix(&document.spec(), &mut settings),
            _ => {}
        }
    }
    let serves_pods = |pool: &&Pool<'_>| pool.source != PoolSource::Implied && pool.allows("Workload");
    let pools = pools.iter().filter(serves_pods).filter_map(|pool| pool.cidr);
    settings.pod_ranges = Addresses::of_nets(pools.map(Cidr::net).chain(facts.pod_cidrs.iter().copied()));
    settings.node_ranges = Addresses::of_nets(facts.node_cidrs.iter().copied());
    settings
}

fn felix(spec: &Field<'_>, settings: &mut Settings) {
    let port = number(&spec.get("vxlanPort")).unwrap_or(Settings::VXLAN_PORT);
    settings.blocked_vxlan_port = (!spec.get("allowVXLANPacketsFromWorkloads").is_true()).then_some(port);
    settings.blocks_ipip = !spec.get("allowIPIPPacketsFromWorkloads").is_true();
}
