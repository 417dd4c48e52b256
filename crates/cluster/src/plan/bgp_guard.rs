//! The guard on BGP, and the checks of nodes and sessions over the cluster as a run would leave it.

use std::collections::HashMap;

use calicogen_core::calico::bgp::{self, KINDS, Topology};
use calicogen_core::calico::node::{Node, NodeForm, Nodes, SECTION};
use calicogen_core::wording::{first_few, listed};
use calicogen_core::{Document, Kind, Project, Report, Settings, Version, checks};
use serde_json::Value;

use super::change::Change;
use super::proposal::{Proposal, placed};
use super::reporter::{MAX_NAMED, Reporter, Subject};
use crate::error::Result;
use crate::lister::as_nodes;
use crate::nodes::bgp_objects;
use crate::object::Object;
use crate::{ownership, rules, sessions};

const BGP_KINDS: [Kind; 3] = [Kind::BGPConfiguration, Kind::BGPPeer, Kind::BGPFilter];

pub(super) async fn check(proposal: &Proposal<'_>, reporter: &mut Reporter<'_>) -> Result<()> {
    let Proposal { job, survey, desired_state, snapshot, changes, brings_calico, .. } = *proposal;
    let of_manifest: Vec<String> = [&survey.node, &survey.config].into_iter().flatten().map(Object::title).collect();
    let is_modelled = |change: &Change<'_>| is_of(change.object(), &KINDS) || of_manifest.contains(&change.title);
    let matters = |change: &&Change<'_>| is_modelled(change) || ownership::is_node(change.object());
    let changes: Vec<&Change<'_>> = changes.iter().filter(matters).collect();

    let describes_bgp = !job.absent && (job.project.section(SECTION).is_some() || desired_state.values().any(is_bgp));
    if changes.is_empty() && !describes_bgp {
        return Ok(());
    }
    // The change that findings are placed at: the likeliest cause.
    let blamed = changes.iter().min_by_key(|change| {
        let kind = BGP_KINDS.iter().position(|&kind| is_of(change.object(), &[kind]));
        (!is_bgp(change.object()), kind.unwrap_or(BGP_KINDS.len()))
    });

    let lister = proposal.lister();
    let live_nodes: Option<Vec<Node>> = match snapshot.nodes() {
        Some(nodes) => Some(as_nodes(nodes)),
        None => lister.nodes().await?.map(|nodes| as_nodes(&nodes)),
    };
    if live_nodes.as_ref().is_some_and(Vec::is_empty) {
        return Ok(());
    }
    let Some((live_nodes, live)) = live_nodes.zip(bgp_objects(&lister, survey).await?) else {
        if let Some(change) = blamed.filter(|change| is_bgp(change.object())) {
            let forbidden = listed(lister.forbidden(), "and");
            let message = format!("this user may not list {forbidden}, so what this does to BGP is not checked");
            reporter.add(&rules::BGP_NOT_READ, &change.subject, message, "grant `list` on those");
        }
        return Ok(());
    };

    let written: Vec<Node> = as_nodes(changes.iter().filter_map(|change| change.after.as_ref()));
    let nodes: Nodes = live_nodes.iter().cloned().chain(written).collect();
    let mut objects: HashMap<String, Option<&Value>> =
        live.iter().map(|object| (object.title(), Some(object))).collect();
    let of_objects = changes.iter().filter(|change| is_modelled(change));
    objects.extend(of_objects.map(|change| (change.title.clone(), change.after.as_ref())));
    let after = as_project(job.project, objects.into_values().flatten().cloned(), desired_state.version);
    if describes_bgp {
        let mut report = Report::default();
        checks::run_on_nodes(&after, &nodes, &mut report);
        reporter.diagnostics.extend(report.finish(&after.settings.checks));
    }

    if let Some(change) = blamed.filter(|_| survey.api.is_some() && !brings_calico) {
        let version = survey.version.unwrap_or(desired_state.version);
        let before = as_project(job.project, live.into_iter(), version);
        // A node that Calico has no address for has no session. Where none has one yet, all are about to.
        let (running, others): (Vec<_>, Vec<_>) =
            live_nodes.into_iter().partition(|node| node.settings.ipv4.or(node.settings.ipv6).is_some());
        let has_sessions = !running.is_empty();
        let earlier = Nodes::from_iter(if has_sessions { running } else { others });
        let (before, after) = (Topology::new(&before, &earlier), Topology::new(&after, &nodes));
        if !refuse_lost_routes(&before, &after, &change.subject, reporter) && has_sessions {
            refuse_reset(&before, &after, &change.subject, reporter);
            if !before.mesh.is_empty()
                && after.mesh.is_empty()
                && let Some(problem) = sessions::problem(&lister, survey, |down| !down.is_in_mesh).await?
            {
                let message = format!("this would turn the mesh off, and {problem}");
                let instead = "keep the mesh until those sessions are established";
                reporter.guard(&rules::BGP_TOPOLOGY, &change.subject, message, instead);
            }
        }
    }
    Ok(())
}

/// A cluster with these objects. Those that the input has are placed there.
fn as_project(written: &Project, objects: impl Iterator<Item = Value>, version: Version) -> Project {
    let Project { documents: input, settings, inventory, .. } = bgp::laid_over(written, &[]);
    let (nodes, input): (Vec<_>, Vec<_>) =
        input.into_iter().partition(|document| NodeForm::of(&document.value).is_some());
    let input = input.iter().map(|document| (document.resource(), document)).collect();
    let mut documents: Vec<Document> = objects.map(|object| placed(object, &input)).chain(nodes).collect();
    documents.sort_by(|one, other| one.name().cmp(other.name()));
    Project { documents, settings: Settings { version: Some(version), ..settings }, inventory, ..Project::default() }
}

fn is_of(object: &Value, kinds: &[Kind]) -> bool {
    object.calico_kind().is_some_and(|kind| kinds.contains(&kind))
}

fn is_bgp(object: &Value) -> bool {
    is_of(object, &BGP_KINDS) || ownership::is_node(object)
}

/// Returns whether any route would be lost.
fn refuse_lost_routes(
    before: &Topology<'_>,
    after: &Topology<'_>,
    at: &Subject<'_>,
    reporter: &mut Reporter<'_>,
) -> bool {
    let losses = bgp::lost_routes(before, after);
    for loss in &losses {
        let [nodes, from] = [&loss.nodes, &loss.from].map(|names| first_few(names, MAX_NAMED));
        let message = format!("{nodes} would no longer learn the routes to the pods of {from}, in {}", loss.pool);
        let instead = "`calicogen bgp map INPUT --kubeconfig FILE` shows the sessions that would be left";
        reporter.guard(&rules::BGP_TOPOLOGY, at, message, instead);
    }
    !losses.is_empty()
}

fn refuse_reset(before: &Topology<'_>, after: &Topology<'_>, at: &Subject<'_>, reporter: &mut Reporter<'_>) {
    if bgp::resets_every_session(before, after) {
        let names = first_few(before.names(0..before.groups.len()), MAX_NAMED);
        let message = format!("this would reset every BGP session at once, on {names}");
        let instead = "keep the AS numbers, addresses, ports and passwords, or change them a few nodes at a time";
        reporter.guard(&rules::BGP_TOPOLOGY, at, message, instead);
    }
}
