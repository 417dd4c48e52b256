//! What Calico's own validator checks against the other objects of a cluster, and the CRDs do not.

use std::collections::{HashMap, HashSet};

use calicogen_core::calico::tiers::{built_in, tier_of};
use calicogen_core::wording::{did_you_mean, quoted};
use calicogen_core::{CALICO_API, Kind, Path};
use serde_json::Value;

use super::proposal::Proposal;
use super::reporter::Reporter;
use crate::client::{Filter, Resource};
use crate::compare::meaning;
use crate::error::{Result, unless};
use crate::fields::{FieldSet, Keys, field};
use crate::merge::exact_fields;
use crate::object::{Object, text};
use crate::route::{CalicoApi, Live};
use crate::write::Write;
use crate::{ownership, pools, rules};

/// The names of the live and the desired objects of a kind, if the user may list them all.
fn names_of<'a>(proposal: &Proposal<'a>, kind: Kind) -> Option<HashSet<&'a str>> {
    let live = proposal.snapshot.complete_listing(kind)?.objects.iter().map(|live| &live.raw);
    Some(live.chain(proposal.desired_state.of_kind(kind)).map(Object::name).collect())
}

/// A policy needs its tier. If the user may not list tiers, nothing is reported.
pub(super) fn check_tiers_exist(proposal: &Proposal<'_>, reporter: &mut Reporter<'_>) {
    let Some(mut tiers) = names_of(proposal, Kind::Tier) else { return };
    tiers.extend(built_in(proposal.desired_state.version.release()).map(|tier| tier.name));
    for change in proposal.changes {
        let policy = change.after.as_ref().filter(|object| object.is_policy());
        if let Some(missing) = policy.map(tier_of).filter(|tier| !tiers.contains(tier)) {
            let message = format!("the tier `{missing}` does not exist, so this policy would never apply");
            let subject = change.subject.field("spec.tier");
            reporter.add(&rules::MISSING_ON_CLUSTER, &subject, message, "define it under `tiers`");
        }
    }
}

/// A tier can go only once it is empty.
pub(super) fn check_tiers_are_empty(proposal: &Proposal<'_>, reporter: &mut Reporter<'_>) {
    let Proposal { snapshot, changes, .. } = *proposal;
    let afterwards: HashMap<String, Option<&Value>> =
        changes.iter().filter_map(|change| Some((change.before.as_ref()?.title(), change.after.as_ref()))).collect();
    for change in changes.iter().filter(|change| change.after.is_none()) {
        let Some(deleted) = change.before.as_ref().filter(|object| object.is(Kind::Tier)) else {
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
pub(super) fn check_overlaps(proposal: &Proposal<'_>, reporter: &mut Reporter<'_>) {
    let Proposal { survey, changes, .. } = *proposal;
    for change in
        changes.iter().filter(|change| change.before.is_none() || matches!(change.write, Write::Replace { .. }))
    {
        let pool = change.after.as_ref().filter(|object| object.is(Kind::IPPool));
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
pub(super) fn check_as_the_client(proposal: &Proposal<'_>, reporter: &mut Reporter<'_>) {
    if !matches!(proposal.survey.api, Some(CalicoApi::Aggregated | CalicoApi::Storage)) {
        return;
    }
    let filters = names_of(proposal, Kind::BGPFilter);
    let serves_load_balancers =
        |pool: &Value| pool.list_at("/spec/allowedUses").iter().any(|usage| usage == "LoadBalancer");
    for change in proposal.changes {
        let Some(after) = &change.after else { continue };
        if let Some(filters) = filters.as_ref().filter(|_| after.is(Kind::BGPPeer)) {
            let named = after.list_at("/spec/filters").iter().map(text).enumerate();
            for (index, name) in named.filter(|(_, name)| !filters.contains(name)) {
                let message = format!("the BGPFilter {} does not exist, so Calico refuses this peer", quoted(name));
                let subject = change.subject.field("spec.filters").item(index);
                reporter.add(&rules::MISSING_ON_CLUSTER, &subject, message, "define it under `bgp_filters`");
            }
        } else if after.is(Kind::IPPool)
            && change.before.as_ref().is_some_and(serves_load_balancers)
            && !serves_load_balancers(after)
            && !matches!(change.write, Write::Replace { .. } | Write::Recreate { .. })
        {
            let message =
                format!("{} serves load balancers, and Calico lets no such pool change its use", change.title);
            let help = "remove the pool in one run, and add it in the next";
            reporter.add(&rules::REFUSED_BY_CLUSTER, &change.subject.field("spec.allowedUses"), message, help);
        }
    }
}

/// Only a kubelet registers a Node. An inventory can add to one, and a name that none has is a mistake.
pub(super) async fn check_nodes_exist(proposal: &Proposal<'_>, reporter: &mut Reporter<'_>) -> Result<()> {
    let Proposal { api, changes, .. } = *proposal;
    let missing: Vec<_> =
        changes.iter().filter(|change| change.before.is_none() && ownership::is_node(change.object())).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let nodes = unless(&[403], api.list(&Resource::NODES, Filter::default()).await)?;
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
pub(super) fn report_foreign_fields(proposal: &Proposal<'_>, reporter: &mut Reporter<'_>) {
    let Proposal { desired_state, snapshot, .. } = *proposal;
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
                format!("{author} has set `{path}` of {}, which the input does not set", desired.value.title());
            let help = "it stays as it is: set it in the input, or remove it from the cluster";
            reporter.add(&rules::FOREIGN_FIELD, &desired.subject(), message, help);
        }
    }
}
