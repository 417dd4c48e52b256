//! BGP resources against each other, the pools and the Installation.

use rustc_hash::FxHashMap;

use crate::calico::bgp::pools::{FelixRoutes, PodPool};
use crate::calico::document::Document;
use crate::calico::kind::Kind;
use crate::calico::lookup::{cluster_wide, own_pools};
use crate::calico::operator::Installation;
use crate::calico::project::Project;
use crate::checks::check::{Check, ProjectReporter};
use crate::codes::bgp as codes;

pub(super) const CHECKS: &[Check] = &[
    Check::project(&codes::MESH_OFF_WITHOUT_PEERS, mesh_off_without_peers),
    Check::project(&codes::BGP_IS_DISABLED, bgp_is_disabled),
    Check::project(&codes::IP_POOL_NEEDS_BGP, ip_pool_needs_bgp),
    Check::project(&codes::DUPLICATE_PEERING, duplicate_peering),
];

fn mesh_off_without_peers(project: &Project, report: &mut ProjectReporter) {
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
    installation_without_bgp(project).is_none() && PodPool::all(project).iter().any(|pool| pool.needs_bgp)
}

/// The Installation in force, if it runs no BGP daemon.
fn installation_without_bgp(project: &Project) -> Option<Installation<'_>> {
    Installation::in_force(project).filter(|installation| installation.bgp() == "Disabled")
}

fn bgp_is_disabled(project: &Project, report: &mut ProjectReporter) {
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

fn ip_pool_needs_bgp(project: &Project, report: &mut ProjectReporter) {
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

fn duplicate_peering(project: &Project, report: &mut ProjectReporter) {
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
