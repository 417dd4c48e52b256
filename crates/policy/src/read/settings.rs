//! Reads what holds for the whole cluster: where pods get their addresses, and what Felix drops by itself.

use calicogen_core::net::Cidr;
use calicogen_core::{Document, Field, Kind, Project};

use super::number;
use crate::objects::Settings;
use crate::sets::Addresses;

pub(super) fn read(project: &Project, live: &[Document]) -> Settings {
    let facts = &project.settings.cluster;
    let mut settings = Settings { release: project.release(), ..Settings::default() };
    let mut pools = Vec::new();
    for document in live.iter().chain(&project.documents) {
        match document.calico_kind() {
            Some(Kind::IPPool) if serves_pods(&document.spec()) => pools.push(document.spec()),
            Some(Kind::Installation) => {
                pools.extend(document.spec().dig("calicoNetwork.ipPools").items().filter(serves_pods));
            }
            Some(Kind::FelixConfiguration) if document.name() == "default" => felix(&document.spec(), &mut settings),
            _ => {}
        }
    }
    let pools = pools.iter().filter_map(|pool| Cidr::parse(pool.get("cidr").as_str()?).ok());
    settings.pod_ranges = Addresses::of_nets(pools.map(Cidr::net).chain(facts.pod_cidrs.iter().copied()));
    settings.node_ranges = Addresses::of_nets(facts.node_cidrs.iter().copied());
    settings
}

fn serves_pods(pool: &Field<'_>) -> bool {
    let uses = pool.get("allowedUses");
    !uses.is_set() || uses.items().any(|allowed| allowed.is("Workload"))
}

fn felix(spec: &Field<'_>, settings: &mut Settings) {
    let port = number(&spec.get("vxlanPort")).unwrap_or(Settings::VXLAN_PORT);
    settings.blocked_vxlan_port = (!spec.get("allowVXLANPacketsFromWorkloads").is_true()).then_some(port);
    settings.blocks_ipip = !spec.get("allowIPIPPacketsFromWorkloads").is_true();
}
