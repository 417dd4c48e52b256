//! What Calico's own validator checks against the other objects of a cluster, and the CRDs do not.

use std::collections::{HashMap, HashSet};

use calicogen_core::calico::tiers::{built_in, tier_of};
use calicogen_core::wording::{did_you_mean, quoted};
use calicogen_core::{CALICO_API, Kind, Path};
use serde_json::Value;

use super::change::Change;
use super::desired::DesiredState;
use super::reporter::Reporter;
use super::snapshot::Snapshot;
use crate::client::{Api, Filter, Resource};
use crate::compare::meaning;
use crate::error::{Result, unless};
use crate::fields::{FieldSet, Keys, field};
use crate::merge::exact_fields;
use crate::object::{Object, text};
use crate::route::{CalicoApi, Live};
use crate::survey::Survey;
use crate::write::Write;
use crate::{ownership, pools, rules};

/// A policy needs its tier. If the user may not list tiers, nothing is reported.
pub(crate) fn check_tiers_exist(
    desired_state: &DesiredState<'_>,
    snapshot: &Snapshot,
    changes: &[Change<'_>],
    reporter: &mut Reporter<'_>,
) {
    let Some(listing) = snapshot.complete_listing(Kind::Tier) else { return };
    let mut tiers: HashSet<&str> = built_in(desired_state.version.release()).map(|tier| tier.name).collect();
    tiers.extend(listing.objects.iter().map(|live| live.raw.name()));
    tiers.extend(desired_state.of_kind(Kind::Tier).map(|desired| desired.value.name()));
    for change in changes {
        let policy = change.after.as_ref().filter(|object| object.is_policy());
        if let Some(missing) = policy.map(tier_of).filter(|tier| !tiers.contains(tier)) {
            let message = format!("the tier `{missing}` does not exist, so this policy would never apply");
            let subject = change.subject.field("spec.tier");
            reporter.add(&rules::MISSING_ON_CLUSTER, &subject, message, "define it under `tiers`");
        }
    }
}

/// A tier can go only once it is empty.
pub(crate) fn check_tiers_are_empty(snapshot: &Snapshot, changes: &[Change<'_>], reporter: &mut Reporter<'_>) {
    let afterwards: HashMap<String, Option<&Value>> =
        changes.iter().filter_map(|change| Some((change.before.as_ref()?.title(), change.after.as_ref()))).collect();
    for change in changes.iter().filter(|change| change.after.is_none()) {
        let Some(deleted) = change.before.as_ref().filter(|object| object.calico_kind() == Some(Kind::Tier)) else {
            continue;
        };
        let live = Kind::POLICIES.iter().flat_map(|&kind| snapshot.all(kind)).map(|live| live.view());
        let mut staying = live.filter_map(|policy| afterwards.get(&policy.title()).copied().unwrap_or(Some(policy)));
        if let Some(policy) = staying.find(|policy| tier_of(policy) == deleted.name()) {
            let message = format!("{} would be deleted, but it still holds {}", change.title, policy.title());
            let help = "remove its policies first, or keep the tier";
            reporter.add(&rules::REFUSED_BY_CLUSTER, &change.subject, message, help);
        }
    }
}

/// A pool that is made, for the first time or anew, may share no address with another live one.
pub(crate) fn check_overlaps(survey: &Survey, changes: &[Change<'_>], reporter: &mut Reporter<'_>) {
    for change in
        changes.iter().filter(|change| change.before.is_none() || matches!(change.write, Write::Replace { .. }))
    {
        let pool = change.after.as_ref().filter(|object| object.calico_kind() == Some(Kind::IPPool));
        let Some(range) = pool.and_then(|pool| pools::range(&pool["spec"])) else { continue };
        for live in survey.pools.iter().filter(|live| live.name() != change.object().name()) {
            if let Some(taken) = pools::range(&live["spec"]).filter(|taken| taken.overlaps(range)) {
                let message = format!("the pool {range} overlaps the live pool `{}`, which is {taken}", live.name());
                let help = "give the new pool a range of its own, or use the live pool's name to manage that one";
                reporter.add(&rules::REFUSED_BY_CLUSTER, &change.subject.field("spec.cidr"), message, help);
            }
        }
    }
}

/// What Calico's client library refuses. Its API server skips all of that in a dry run, and native CRDs never ask.
pub(crate) fn check_as_the_client(
    survey: &Survey,
    desired_state: &DesiredState<'_>,
    snapshot: &Snapshot,
    changes: &[Change<'_>],
    reporter: &mut Reporter<'_>,
) {
    if !matches!(survey.api, Some(CalicoApi::Aggregated | CalicoApi::Storage)) {
        return;
    }
    let filters: Option<HashSet<&str>> = snapshot.complete_listing(Kind::BGPFilter).map(|listing| {
        let desired = desired_state.of_kind(Kind::BGPFilter).map(|desired| desired.value.name());
        listing.objects.iter().map(|live| live.raw.name()).chain(desired).collect()
    });
    let serves_load_balancers =
        |pool: &Value| pool.list_at("/spec/allowedUses").iter().any(|usage| usage == "LoadBalancer");
    for change in changes {
        let Some(after) = change.after.as_ref().filter(|after| after.api_version() == CALICO_API) else { continue };
        let mut refuse = |rule, subject, message, help| reporter.add(rule, &subject, message, help);
        match after.kind() {
            "BGPPeer" => {
                for (index, name) in after.list_at("/spec/filters").iter().map(text).enumerate() {
                    if filters.as_ref().is_some_and(|filters| !filters.contains(name)) {
                        let message =
                            format!("the BGPFilter {} does not exist, so Calico refuses this peer", quoted(name));
                        let subject = change.subject.field("spec.filters").item(index);
                        refuse(&rules::MISSING_ON_CLUSTER, subject, message, "define it under `bgp_filters`");
                    }
                }
            }
            "IPPool"
                if change.before.as_ref().is_some_and(serves_load_balancers)
                    && !serves_load_balancers(after)
                    && !matches!(change.write, Write::Replace { .. } | Write::Recreate { .. }) =>
            {
                let message =
                    format!("{} serves load balancers, and Calico lets no such pool change its use", change.title);
                let subject = change.subject.field("spec.allowedUses");
                refuse(
                    &rules::REFUSED_BY_CLUSTER,
                    subject,
                    message,
                    "remove the pool in one run, and add it in the next",
                );
            }
            _ => {}
        }
    }
}

/// Only a kubelet registers a Node. An inventory can add to one, and a name that none has is a mistake.
pub(crate) async fn check_nodes_exist(api: &Api, changes: &[Change<'_>], reporter: &mut Reporter<'_>) -> Result<()> {
    let missing: Vec<_> =
        changes.iter().filter(|change| change.before.is_none() && ownership::is_node(change.object())).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let nodes = unless(&[403], api.list(&Resource::known("v1", "Node", "nodes", false), Filter::default()).await)?;
    for change in missing {
        let name = change.object().name();
        let help = did_you_mean(name, nodes.iter().map(Object::name))
            .unwrap_or_else(|| "join the node to the cluster first".into());
        let message = format!("the cluster has no Node {}, and calicogen never makes one", quoted(name));
        reporter.add(&rules::MISSING_ON_CLUSTER, &change.subject.field("metadata.name"), message, help);
    }
    Ok(())
}

/// Warns of the fields that others have added to the input's objects, since an apply leaves those alone.
pub(crate) fn report_foreign_fields(
    desired_state: &DesiredState<'_>,
    snapshot: &Snapshot,
    reporter: &mut Reporter<'_>,
) {
    for desired in desired_state.objects.iter().filter(|desired| desired.document.is_some()) {
        let is_calicos = desired.value.api_version() == CALICO_API;
        let live = snapshot.find(&desired.value).filter(|_| is_calicos || desired.value.calico_kind().is_some());
        let Some(live) = live.map(Live::view) else { continue };
        let is_open = |keys: &&Keys| keys[0] == "spec" && field(&desired.value, keys).is_null();
        let set = FieldSet::of(&meaning(live, desired_state.version.release()));
        for keys in set.iter().filter(is_open) {
            let mut removed = ownership::stale(live, &desired.value).into_iter().chain(exact_fields(&desired.value));
            // Calico's programs write only to its configurations, so a field in any other Calico kind was set by a
            // person or another tool.
            let anyone = (is_calicos && !ownership::is_configuration(live)).then(|| "someone".to_owned());
            let author = ownership::foreign_manager(live, keys).map(quoted).or(anyone);
            let Some(author) = author.filter(|_| !removed.any(|outer| keys.starts_with(&outer))) else { continue };
            let path = keys.iter().fold(Path::root(), |path, key| path.join(key.as_str()));
            let message =
                format!("{author} has set `{path}` of {}, which the input leaves open", desired.value.title());
            let help = "it stays as it is: set it in the input, or remove it from the cluster";
            reporter.add(&rules::FOREIGN_FIELD, &desired.subject(), message, help);
        }
    }
}
