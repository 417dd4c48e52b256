//! The checks that need to know the nodes: of the nodes themselves, of their sessions and of their routes.

use std::collections::{BTreeMap, BTreeSet};

use super::check::Check;
use super::nodes::NodeChecks;
use crate::calico::bgp::{Gap, Link, LinkState, Remote, Routes, Topology};
use crate::calico::document::Document;
use crate::calico::kind::Kind;
use crate::calico::lookup::cluster_wide;
use crate::calico::node::Nodes;
use crate::calico::project::Project;
use crate::codes::bgp::REFLECTOR_WITHOUT_CLUSTER_ID;
use crate::codes::nodes as codes;
use crate::text::report::Report;
use crate::text::wording::first_few;

/// The rules share the nodes and their sessions, so one check raises all of them.
pub(super) const CHECKS: &[Check] = &[Check::project(&codes::MISSING_ROUTES, |project, reporter| {
    run_on_nodes(project, &Nodes::of(project), reporter.report);
})];

/// Whether [`run_on_nodes`] raises the rule of this code.
pub fn depends_on_nodes(code: &str) -> bool {
    codes::RULES.iter().chain([&&REFLECTOR_WITHOUT_CLUSTER_ID]).any(|rule| rule.code == code)
}

/// How many nodes a message names.
const MAX_NAMED: usize = 4;

/// Raises the rules of [`crate::codes::nodes`] for these nodes, in place of those that the project shows.
pub fn run_on_nodes(project: &Project, nodes: &Nodes, report: &mut Report) {
    if nodes.is_empty() {
        return;
    }
    let checks = NodeChecks::new(project, nodes);
    checks.entries_disagree(report);
    checks.duplicate_addresses(report);
    let earlier = report.count();
    checks.reflectors_without_cluster_id(report);
    let has_unknown_sessions = checks.unmatched_selectors(report);
    // Nodes alone do not show the cluster's BGP.
    let configuration = cluster_wide(project, Kind::BGPConfiguration);
    let Some(anchor) = configuration.or_else(|| project.of_kind(Kind::BGPPeer).next()) else { return };
    let topology = Topology::new(project, nodes);
    failing_sessions(&checks, &topology, report);
    if topology.runs_bgp && !has_unknown_sessions {
        let is_explained = report.count() > earlier;
        missing_routes(&checks, &topology, anchor, is_explained, report);
    }
}

fn named(topology: &Topology<'_>, groups: impl IntoIterator<Item = usize>) -> String {
    first_few(topology.names(groups), MAX_NAMED)
}

fn failing_sessions(checks: &NodeChecks<'_>, topology: &Topology<'_>, report: &mut Report) {
    let mut failing: BTreeMap<_, (Link, BTreeSet<usize>, BTreeSet<usize>)> = BTreeMap::new();
    for group in 0..topology.groups.len() {
        for link in topology.links(group, false) {
            let is_at_fault =
                link.end.remote_as != topology.as_number(link.peer) || link.end.local_as != topology.as_number(group);
            if link.state == LinkState::OneSided || (link.state == LinkState::Mismatched && is_at_fault) {
                let cause = (link.end.peering, link.state);
                let (_, near, far) = failing.entry(cause).or_insert_with(|| (link, BTreeSet::new(), BTreeSet::new()));
                near.insert(group);
                far.insert(link.peer);
            }
        }
    }
    for (link, near, far) in failing.into_values() {
        let first = near.first().map(|&group| &topology.nodes[topology.groups[group].members[0]]);
        let sessions = format!("the sessions of {} with {} never come up", named(topology, near), named(topology, far));
        let Some(peering) = link.end.peering.map(|position| &topology.peerings[position]) else {
            let Some(node) = first else { continue };
            let message = format!("{sessions}: in the mesh, a node expects its own AS number of those that have none");
            checks
                .raise(report, &codes::SESSION_AS_MISMATCH, node, ["as_number", "spec.bgp.asNumber"], message)
                .help(format!("give the others `as_number: {}`, or turn the mesh off", topology.as_number(link.peer)));
            continue;
        };
        let (spec, actual) = (peering.document.spec(), topology.as_number(link.peer));
        let (field, help) = match peering.remote {
            _ if link.end.remote_as != actual => ("asNumber", format!("the node at that address is in AS {actual}")),
            _ if link.state == LinkState::Mismatched => {
                ("localASNumber", "the other node expects this one's own AS number".to_owned())
            }
            Remote::Node(..) if !spec.get("reversePeering").is("Manual") => {
                ("peerIP", "the node at that address listens on another port".to_owned())
            }
            _ => ("reversePeering", "add a BGPPeer for the way back, or remove this field".to_owned()),
        };
        let (rule, reason) = match link.state {
            LinkState::OneSided => (&codes::ONE_SIDED_SESSION, "there is no session back"),
            _ => (&codes::SESSION_AS_MISMATCH, "the two ends disagree about an AS number"),
        };
        report.raise(rule, peering.document, spec.get(field), format!("{sessions}: {reason}")).help(help);
    }
}

/// `anchor` is the object to report on where no other is at fault. With `is_explained`, another rule has named a cause.
fn missing_routes(
    checks: &NodeChecks<'_>,
    topology: &Topology<'_>,
    anchor: &Document,
    is_explained: bool,
    report: &mut Report,
) {
    let routes = Routes::of(topology);
    let (hidden, mut others): (Vec<&Gap<'_>>, Vec<_>) = routes.gaps.iter().partition(|gap| gap.hidden_by.is_some());
    let mut by_rule: BTreeMap<_, Vec<&Gap<'_>>> = BTreeMap::new();
    for (gap, rejection) in hidden.into_iter().filter_map(|gap| Some((gap, gap.hidden_by.as_ref()?))) {
        by_rule.entry((rejection.filter.name(), rejection.rule.path(), gap.pool)).or_default().push(gap);
    }
    for gaps in by_rule.values() {
        let Some(rejection) = &gaps[0].hidden_by else { continue };
        let (pool, from) = (&topology.pools[gaps[0].pool], named(topology, gaps.iter().map(|gap| gap.from)));
        let message = format!("this rule rejects all of {pool}, so other nodes do not learn the routes to {from}");
        let example = pool.cidr().map(|cidr| format!(": `{{action: Accept, matchOperator: In, cidr: {cidr}}}`"));
        report
            .raise(&codes::POOL_HIDDEN_BY_FILTER, rejection.filter, &rejection.rule, message)
            .help(format!("accept the pool's blocks before it{}", example.unwrap_or_default()));
    }

    // Whoever sets `disableBGPExport` routes the pool in another way.
    others.retain(|gap| !topology.pools[gap.pool].is_withheld());
    let sides = |counts: &dyn Fn(usize) -> bool| {
        let (mut lacking, mut from) = (BTreeSet::new(), BTreeSet::new());
        for gap in others.iter().filter(|gap| counts(gap.from)) {
            for group in gap.groups().filter(|&group| counts(group)) {
                lacking.insert(group);
                from.insert(gap.from);
            }
        }
        let first = &topology.nodes[topology.groups[*lacking.first()?].members[0]];
        Some((first, named(topology, lacking), named(topology, from)))
    };
    if let Some((node, lacking, from)) = sides(&|group| topology.groups[group].reflects()) {
        let message = format!("among the reflectors, {lacking} cannot learn the routes of {from}");
        let at = ["route_reflector_cluster_id", "spec.bgp.routeReflectorClusterID"];
        checks
            .raise(report, &codes::REFLECTORS_APART, node, at, message)
            .help("add a BGPPeer whose `node_selector` and `peer_selector` both select the reflectors");
    } else if let Some((_, lacking, from)) = sides(&|_| true).filter(|_| !is_explained) {
        // `mesh-off-without-peers` says the rest.
        if !topology.mesh.is_empty() || !topology.peerings.is_empty() {
            let message = format!("{lacking} cannot learn the routes to the pods of {from}");
            let field = anchor.spec().get("nodeToNodeMeshEnabled");
            report
                .raise(&codes::MISSING_ROUTES, anchor, if field.is_present() { field } else { anchor.spec() }, message)
                .help("`calicogen bgp map` shows the sessions, and each route that is missing");
        }
    }
}
