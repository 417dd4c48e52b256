//! The guard against host policies that block traffic which a node needs, such as SSH, the kubelet's or BGP.

use std::collections::{BTreeMap, BTreeSet};

use calicogen_core::calico::node::NodeForm;
use calicogen_core::calico::{AutomaticEndpoints, Direction, failsafe};
use calicogen_core::codes::health::NOT_READABLE;
use calicogen_core::wording::{first_few, listed};
use calicogen_core::{CALICO_API, Document, Kind, Project, Settings};
use calicogen_policy::lockout::{self, Loss};
use serde_json::Value;

use super::change::Change;
use super::proposal::{Proposal, placed};
use super::reporter::{MAX_NAMED, Reporter};
use super::snapshot::Snapshot;
use crate::client::{Filter, Resource};
use crate::error::Result;
use crate::install::names::NAMESPACE;
use crate::install::workload;
use crate::lister::Lister;
use crate::nodes::bgp_objects;
use crate::object::{Object, bare};
use crate::rules;
use crate::survey::Mode;

/// What decides whether a node has a host endpoint.
const ENDPOINT_KINDS: [Kind; 2] = [Kind::HostEndpoint, Kind::KubeControllersConfiguration];
/// What decides the verdicts at one, beside the objects of BGP.
const POLICY_KINDS: [Kind; 4] = [Kind::GlobalNetworkPolicy, Kind::Tier, Kind::GlobalNetworkSet, Kind::NetworkSet];

pub(super) async fn check(proposal: &Proposal<'_>, reporter: &mut Reporter<'_>) -> Result<()> {
    let Proposal { job, survey, desired_state, snapshot, changes, .. } = *proposal;
    let changes: Vec<&Change<'_>> = changes.iter().filter(|change| rank(change.object()).is_some()).collect();
    let Some(first) = changes.iter().min_by_key(|change| rank(change.object())) else { return Ok(()) };
    if reporter.is_lifted(&rules::HOST_LOCKOUT) {
        return Ok(());
    }
    let lister = &proposal.lister();
    let mut live = list(snapshot, lister, &ENDPOINT_KINDS).await?;
    let is_global_policy = |change: &&Change<'_>| change.object().is(Kind::GlobalNetworkPolicy);
    let may_meet_unseen = !lister.forbidden().is_empty() && changes.iter().any(is_global_policy);
    if !may_meet_unseen && !live.iter().chain(changes.iter().flat_map(|it| &it.after)).any(gives_endpoints) {
        return Ok(());
    }
    live.extend(list(snapshot, lister, &POLICY_KINDS).await?);
    live.extend(bgp_objects(lister, survey).await?.unwrap_or_default());
    live.extend(lister.nodes().await?.unwrap_or_default());
    if live.iter().any(|object| object.is(Kind::NetworkSet)) {
        live.extend(lister.objects("v1", "Namespace").await?.unwrap_or_default());
    }
    if !lister.forbidden().is_empty() {
        let forbidden = listed(lister.forbidden(), "and");
        let message = format!("this user may not list {forbidden}, so whether this locks a node out is not checked");
        reporter.add(&NOT_READABLE, &first.subject, message, "grant `list` on those");
        return Ok(());
    }
    live.extend(servers(lister, live.iter().chain(changes.iter().flat_map(|change| &change.after))).await?);

    let before: BTreeMap<String, Value> = live.into_iter().map(|object| (object.title(), object)).collect();
    let mut after = before.clone();
    for change in &changes {
        change.before.iter().for_each(|old| _ = after.remove(&old.title()));
        after.extend(change.after.iter().map(|new| (new.title(), new.clone())));
    }
    let written = job.documents.iter().map(|&it| (it.resource(), it)).collect();
    let project = |mut objects: BTreeMap<String, Value>, version| {
        override_failsafes(&mut objects, survey.node());
        let settings = Settings { version, cluster: job.project.settings.cluster.clone(), ..Settings::default() };
        let documents = objects.into_values().map(|object| placed(object, &written)).collect();
        Project { documents, settings, ..Project::default() }
    };
    let version = Some(desired_state.version);
    let (before, after) = (project(before, survey.version.or(version)), project(after, version));
    let has_typha = desired_state.mode == Some(Mode::Operator);
    report(&lockout::losses(&before, &after, has_typha), &changes, first, reporter);
    Ok(())
}

/// The live objects of some kinds, from the snapshot where that has them all.
async fn list(snapshot: &Snapshot, lister: &Lister<'_>, kinds: &[Kind]) -> Result<Vec<Value>> {
    let mut objects = Vec::new();
    for &kind in kinds {
        match snapshot.enforced(kind) {
            Some(listed) => objects.extend(listed),
            None => objects.extend(lister.of_kind(kind).await?.unwrap_or_default()),
        }
    }
    Ok(objects)
}

/// `None` for an object that cannot affect a node's traffic. The change of the lowest rank is the likeliest cause of a lock-out.
fn rank(object: &Value) -> Option<usize> {
    let others = [Kind::FelixConfiguration, Kind::BGPConfiguration, Kind::BGPPeer, Kind::IPPool, Kind::Installation];
    let mut kinds = ENDPOINT_KINDS.into_iter().chain(POLICY_KINDS).chain(others);
    kinds.position(|kind| object.is(kind)).or(NodeForm::of(object).map(|_| usize::MAX))
}

fn gives_endpoints(object: &Value) -> bool {
    match object.calico_kind() {
        Some(Kind::KubeControllersConfiguration) => {
            AutomaticEndpoints::among([&Document::unwritten(object.clone())]).is_some_and(|it| it.is_enabled())
        }
        kind => kind == Some(Kind::HostEndpoint),
    }
}

/// The pods and EndpointSlices that show the control plane, and the backends of the Services that `policies` name.
///
/// Where those may not be listed, the verdicts allow for any place that they could be in.
async fn servers(lister: &Lister<'_>, policies: impl Iterator<Item = &Value>) -> Result<Vec<Value>> {
    let rules = policies.flat_map(|it| it.list_at("/spec/ingress").iter().chain(it.list_at("/spec/egress")));
    let named =
        rules.flat_map(|rule| ["/source/services/name", "/destination/services/name"].map(|it| rule.text_at(it)));
    let is_name = |name: &&str| !name.is_empty() && calicogen_core::names::check_label_value(name).is_ok();
    let services: BTreeSet<&str> = named.filter(is_name).chain(lockout::SERVICES).collect();
    let labels = &format!("kubernetes.io/service-name in ({})", Vec::from_iter(services).join(","));
    let slices = Resource::known("discovery.k8s.io/v1", "EndpointSlice", "endpointslices", true);
    let slices = lister.list(&slices, Filter { labels, ..Filter::default() }, Some).await?;
    let labels = &format!("component in ({})", lockout::COMPONENTS.join(","));
    let pods = lister.list(&Resource::PODS, Filter { namespace: NAMESPACE, labels, limit: None }, Some).await?;
    Ok(slices.into_iter().chain(pods).flatten().collect())
}

/// A variable of calico-node beats every FelixConfiguration.
fn override_failsafes(objects: &mut BTreeMap<String, Value>, daemon_set: &Value) {
    for key in Direction::BOTH.map(failsafe::key) {
        let name = format!("FELIX_{}", key.to_uppercase());
        let Some(text) = workload::variable(daemon_set, &name) else {
            continue;
        };
        let default = bare(CALICO_API, Kind::FelixConfiguration.name(), "default");
        objects.entry(default.title()).or_insert(default);
        for object in objects.values_mut().filter(|object| object.is(Kind::FelixConfiguration)) {
            object["spec"][key] = failsafe::of_variable(text);
        }
    }
}

/// One diagnostic for all that the same nodes lose.
fn report(losses: &[Loss], changes: &[&Change<'_>], first: &Change<'_>, reporter: &mut Reporter<'_>) {
    let mut by_nodes: BTreeMap<&[String], Vec<&Loss>> = BTreeMap::new();
    losses.iter().for_each(|loss| by_nodes.entry(&loss.nodes).or_default().push(loss));
    for (nodes, losses) in by_nodes {
        let needs = listed(losses.iter().map(|loss| format!("{} ({})", loss.need, loss.port)), "and");
        let message = format!("{} would lose {needs} traffic", first_few(nodes, MAX_NAMED));
        let Loss { port, example, reason, .. } = losses[0];
        let is_cause = |change: &&&Change<'_>| reason.sources.iter().any(|source| source.policy == change.title);
        let subject = changes.iter().find(is_cause).map_or(&first.subject, |change| &change.subject);
        let instead = format!(
            "{port} {example} would be dropped: {}. Allow this traffic in a policy or as failsafe ports",
            reason.text
        );
        reporter.guard(&rules::HOST_LOCKOUT, subject, message, &instead);
    }
}
