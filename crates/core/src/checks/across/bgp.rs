//! BGP resources against each other, the pools and the Installation.

use crate::codes::{Release, bgp as codes};
use rustc_hash::FxHashMap;

use super::felix::imposed_routes;
use super::lookup::{cluster_wide, felix_setting, own_pools, pools};
use crate::calico::Encapsulation;
use crate::calico::document::Document;
use crate::calico::kind::{CALICO_API, Kind};
use crate::calico::operator::Installation;
use crate::calico::project::Project;
use crate::checks::check::{Check, Reporter};

pub(super) const CHECKS: &[Check] = &[
    Check::project(&codes::MESH_OFF_WITHOUT_PEERS, mesh_off_without_peers),
    Check::project(&codes::BGP_IS_DISABLED, bgp_is_disabled),
    Check::project(&codes::IP_POOL_NEEDS_BGP, ip_pool_needs_bgp),
    Check::project(&codes::DUPLICATE_PEERING, duplicate_peering),
    Check::project(&codes::REFLECTOR_WITHOUT_CLUSTER_ID, reflector_without_cluster_id),
];

fn mesh_off_without_peers(project: &Project, report: &mut Reporter) {
    let Some(configuration) = cluster_wide(project, Kind::BGPConfiguration) else { return };
    let field = configuration.spec().get("nodeToNodeMeshEnabled");
    // A peering with a workload on the node carries no routes to other nodes.
    let carries_routes = |peer: &Document| !peer.spec().get("localWorkloadSelector").is_set();
    if field.as_bool() == Some(false)
        && !project.of_kind(Kind::BGPPeer).any(carries_routes)
        && pods_rely_on_bgp(project)
    {
        report
            .add(configuration, field, "with the mesh off and no BGPPeer, no node learns the routes to another's pods")
            .help("add the peers first, unless the cluster has them already");
    }
}

fn pods_rely_on_bgp(project: &Project) -> bool {
    if installation_without_bgp(project).is_some() {
        return false;
    }
    let routes = FelixRoutes::of(project);
    let mut pools = pools(project);
    pools.retain(|pool| pool.serves("Workload"));
    pools.is_empty() || !pools.iter().all(|pool| pool.encapsulation.is_some_and(|kind| routes.cover(kind)))
}

/// The pools whose routes between the nodes Felix programs, besides those with VXLAN. The others need BGP.
struct FelixRoutes {
    ipip: bool,
    unencapsulated: bool,
}

impl FelixRoutes {
    fn of(project: &Project) -> Self {
        let imposed = Installation::in_force(project).and_then(|installation| imposed_routes(&installation));
        let written = felix_setting(project, "programClusterRoutes").and_then(|field| field.as_str());
        let default = if project.release() >= Release::V3_33 { "EnabledIPIPOnly" } else { "Disabled" };
        let setting = imposed.or(written).unwrap_or(default);
        Self {
            ipip: matches!(setting, "Enabled" | "EnabledIPIPOnly"),
            unencapsulated: matches!(setting, "Enabled" | "EnabledNoEncapOnly"),
        }
    }

    fn cover(&self, encapsulation: Encapsulation) -> bool {
        match encapsulation {
            Encapsulation::None => self.unencapsulated,
            Encapsulation::Ipip | Encapsulation::IpipCrossSubnet => self.ipip,
            Encapsulation::Vxlan | Encapsulation::VxlanCrossSubnet => true,
        }
    }
}

/// The Installation in force, if it runs no BGP daemon.
fn installation_without_bgp(project: &Project) -> Option<Installation<'_>> {
    Installation::in_force(project).filter(|installation| installation.bgp() == "Disabled")
}

fn bgp_is_disabled(project: &Project, report: &mut Reporter) {
    const ADVERTISED: [&str; 4] =
        ["serviceClusterIPs", "serviceExternalIPs", "serviceLoadBalancerIPs", "prefixAdvertisements"];
    let Some(installation) = installation_without_bgp(project) else { return };
    let peer = project.of_kind(Kind::BGPPeer).next().map(|peer| (peer, peer.spec(), "this peering never comes up"));
    let advertisement = || {
        let configuration = cluster_wide(project, Kind::BGPConfiguration)?;
        let field = ADVERTISED.into_iter().map(|key| configuration.spec().get(key)).find(|field| field.is_set())?;
        Some((configuration, field, "these ranges are never advertised"))
    };
    if let Some((user, field, consequence)) = peer.or_else(advertisement) {
        let (document, switch) = installation.overlaid("calicoNetwork.bgp");
        let how = if switch.is_present() { "off" } else { "off by default here" };
        report
            .add(document, switch, format!("BGP is {how}, so {} has no effect", user.resource()))
            .label(user.place(field), consequence)
            .help("set `calicoNetwork.bgp: Enabled`");
    }
}

fn ip_pool_needs_bgp(project: &Project, report: &mut Reporter) {
    let Some(installation) = installation_without_bgp(project).filter(Installation::routes_pools) else { return };
    let (document, switch) = installation.overlaid("calicoNetwork.bgp");
    let routes = FelixRoutes::of(project);
    for pool in own_pools(project).filter(|pool| pool.serves("Workload")) {
        if pool.encapsulation.is_some_and(|encapsulation| !routes.cover(encapsulation)) {
            report
                .add(pool.document, pool.encapsulation_path(), format!("nothing routes {pool} between the nodes"))
                .label(document.place(&switch), "BGP is off")
                .help("use `vxlanMode: Always`, or switch BGP on");
        }
    }
}

fn duplicate_peering(project: &Project, report: &mut Reporter) {
    let mut first_of: FxHashMap<_, &Document> = FxHashMap::default();
    for peer in project.of_kind(Kind::BGPPeer).filter(|peer| peer.spec().get("peerIP").is_set()) {
        // `all()` selects the same nodes as no selector.
        let written = |key| peer.spec().get(key).as_str().filter(|text| *text != "all()").unwrap_or_default();
        let ends = ["peerIP", "node", "nodeSelector"].map(written);
        let first = *first_of.entry(ends).or_insert(peer);
        if first.name() != peer.name() {
            report
                .add(peer, "spec.peerIP", format!("{} joins the same nodes to this address already", first.resource()))
                .label(first.place("spec.peerIP"), "the other peering");
        }
    }
}

fn reflector_without_cluster_id(project: &Project, report: &mut Reporter) {
    let is_node = |document: &&Document| document.kind_name() == "Node" && document.api_version() == CALICO_API;
    for node in project.documents.iter().filter(is_node) {
        let mut labels = node.metadata().get("labels").entries();
        let is_reflector = labels.any(|(key, value)| key.ends_with("route-reflector") && !value.is("false"));
        let cluster_id = node.spec().dig("bgp.routeReflectorClusterID");
        if is_reflector && !cluster_id.is_set() {
            report
                .add(
                    node,
                    cluster_id,
                    "this node is labelled as a route reflector, and reflects nothing without a cluster ID",
                )
                .help("set `bgp.routeReflectorClusterID` to an unused IPv4 address, such as 244.0.0.1");
        }
    }
}
