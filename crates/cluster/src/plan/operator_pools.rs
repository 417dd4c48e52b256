//! What the operator can and cannot do to make the cluster's pools those that the Installation lists.
//!
//! It creates the first pools by itself. After that it needs `projectcalico.org/v3`, matches pools by their range,
//! creates and updates before it deletes, and never deletes a pool in order to make it anew.

use calicogen_core::operator::with_defaults;
use calicogen_core::{Kind, Rule, Severity};
use serde_json::Value;

use super::desired::{DesiredObject, DesiredState, Purpose};
use super::proposal::Proposal;
use super::reporter::Reporter;
use crate::client::Resource;
use crate::compare::{content, same};
use crate::error::Result;
use crate::install::names::{NAMESPACE, OPERATOR};
use crate::labels::MANAGED_BY;
use crate::object::{Object, text};
use crate::pools::{self, POOLS};
use crate::route::CalicoApi;
use crate::survey::{Mode, Survey};
use crate::{readiness, rules};

/// What the operator keeps up to date in a pool, by the keys of an item of `ipPools`.
const SETTINGS: [&str; 8] = [
    "blockSize",
    "encapsulation",
    "natOutgoing",
    "nodeSelector",
    "allowedUses",
    "assignmentMode",
    "disableBGPExport",
    "disableNewAllocations",
];

/// Adds the operator's pools whose range or block size changes. The run makes those anew, since the operator would
/// only try an update, and turn Degraded.
pub(super) fn add_replacements(desired_state: &mut DesiredState<'_>, survey: &Survey) {
    let Some(installation) = for_the_operator(desired_state) else { return };
    let replacement = |item: &Value| {
        let live = survey.pools.iter().find(|live| item["name"] == live.name() && is_operators(live))?;
        let old = pools::as_item(live);
        let mut pool = pools::as_ip_pool(item);
        pool["metadata"] = content(live)["metadata"].take();
        (pools::range(&old) != pools::range(item) || !same(&old["blockSize"], &item["blockSize"])).then_some(pool)
    };
    let replacements: Vec<Value> = installation.list_at(POOLS).iter().filter_map(replacement).collect();
    let document = desired_state.installation;
    let pools = replacements.into_iter().map(|value| DesiredObject { value, purpose: Purpose::Pool, document });
    desired_state.objects.extend(pools);
}

/// Reports the pools that the operator would never bring about.
pub(super) async fn check(proposal: &Proposal<'_>, reporter: &mut Reporter<'_>) -> Result<()> {
    let Proposal { survey, desired_state, .. } = *proposal;
    let Some(desired) = for_the_operator(desired_state) else { return Ok(()) };
    if !survey.has_pools() {
        return check_pod_subnet(proposal, desired, reporter).await;
    }

    let (list, change) = (desired_state.pools_subject(), proposal.change_of(Kind::Installation, "default"));
    let before = survey.installation();
    let after = change.and_then(|change| change.after.as_ref()).unwrap_or(before);
    let live = survey.pool_items();
    let listed = |installation| pools::completed(installation, &live, desired_state.version).unwrap_or_default();
    let (old, new) = (listed(before), listed(after));
    // A fault that the cluster has already must not stop the runs that leave its pools alone.
    let severity = if old == new { Severity::Warning } else { Severity::Error };

    for (index, item) in new.iter().enumerate() {
        if let Some((message, help)) = obstacle(item, survey) {
            reporter.add(&Rule { severity, ..rules::REFUSED_BY_CLUSTER }, &list.item(index), message, help);
        }
    }
    if let Some(task) = first_task(&new, survey)
        && survey.api != Some(CalicoApi::Native)
        && !has_api_server(proposal).await?
    {
        let message = format!("the operator cannot {task} without Calico's API server");
        reporter.add(&Rule { severity, ..rules::NEEDS_API_SERVER }, &list, message, "set `api_server: true`");
    }
    Ok(())
}

/// The desired Installation, if an operator is to read it.
fn for_the_operator<'s>(desired_state: &'s DesiredState<'_>) -> Option<&'s Value> {
    desired_state.find(Kind::Installation, "default").filter(|_| desired_state.mode == Some(Mode::Operator))
}

fn is_operators(pool: &Value) -> bool {
    pool.label(MANAGED_BY) == Some(OPERATOR)
}

/// The first setting that an item of `ipPools` gives another value than the live pool has.
fn difference(item: &Value, pool: &Value) -> Option<&'static str> {
    let live = pools::as_item(pool);
    SETTINGS.into_iter().find(|&key| !item[key].is_null() && !live[key].is_null() && !same(&item[key], &live[key]))
}

/// Why the operator could not make this pool with any API, and what to do instead.
fn obstacle(item: &Value, survey: &Survey) -> Option<(String, String)> {
    let (name, range) = (text(&item["name"]), pools::range(item)?);
    if let Some(pool) = survey.pool_of(item) {
        if pool.name() != name {
            let message = format!("the pool {range} is named `{}`, and the operator cannot rename it", pool.name());
            return Some((message, format!("set `name: {}`", pool.name())));
        }
        let key = difference(item, pool).filter(|_| !is_operators(pool))?;
        let message = format!("the operator does not own the pool `{name}`, and will not change its `{key}`");
        let help =
            "it takes over a pool that is listed just as it is, once Calico's API server runs; change it after that";
        return Some((message, help.to_owned()));
    }
    let overlaps = |pool: &&Value| {
        let is_replaced = pool.name() == name && is_operators(pool);
        !is_replaced && pools::range(&pool["spec"]).is_some_and(|live| live.overlaps(range))
    };
    let pool = survey.pools.iter().find(overlaps).filter(|_| survey.api != Some(CalicoApi::Native))?;
    let message = format!("{range} overlaps the live pool `{}`, so the operator cannot create it", pool.name());
    Some((message, format!("choose another range, or set `name: {}` to make that pool anew", pool.name())))
}

/// The first thing that the operator has to do to the live pools, to complete "the operator cannot ...".
fn first_task(listed: &[Value], survey: &Survey) -> Option<String> {
    let write = listed.iter().find_map(|item| match survey.pool_of(item) {
        Some(pool) => difference(item, pool).map(|key| format!("change the `{key}` of the pool `{}`", pool.name())),
        None => Some(format!("add the pool {}", text(&item["cidr"]))),
    });
    let dropped = survey.pools.iter().find(|pool| is_operators(pool) && !pools::is_listed(pool, listed));
    write.or_else(|| dropped.map(|pool| format!("delete the pool `{}`", pool.name())))
}

/// Whether the cluster has an APIServer after the run. One that the user may not read may be there.
async fn has_api_server(proposal: &Proposal<'_>) -> Result<bool> {
    let Proposal { api, desired_state, changes, .. } = *proposal;
    let is_deleted = changes.iter().any(|change| change.after.is_none() && change.object().is(Kind::APIServer));
    if desired_state.of_kind(Kind::APIServer).next().is_some() {
        return Ok(true);
    }
    match readiness::component_resource(api, Kind::APIServer).await {
        Err(error) if error.status() == Some(403) => Ok(true),
        live => Ok(live?.is_some() && !is_deleted),
    }
}

/// On a kubeadm cluster without pools the operator looks up `podSubnet`, even if the Installation lists its own ranges.
async fn check_pod_subnet(proposal: &Proposal<'_>, desired: &Value, reporter: &mut Reporter<'_>) -> Result<()> {
    let Proposal { api, survey, desired_state, .. } = *proposal;
    let live = survey.installation();
    let spec = with_defaults(&survey.with_detected_fields(desired)["spec"], desired_state.version, &[]);
    let reads_kubeadm = spec.at("/cni/type") == "Calico" && spec["kubernetesProvider"] != "OpenShift";
    // The input's IPPools are written before an Installation that lists none.
    let brings_pools = desired.list_at(POOLS).is_empty() && desired_state.of_kind(Kind::IPPool).next().is_some();
    // Calico has run here, so its pools are only hidden from this user.
    let has_run = !live.text_at("/status/calicoVersion").is_empty();
    if !reads_kubeadm || brings_pools || has_run || !survey.facts.pod_cidrs.is_empty() {
        return Ok(());
    }
    let config = api.get_if_allowed(&Resource::CONFIG_MAPS, NAMESPACE, "kubeadm-config").await?;
    if config.is_some_and(|config| !config.entries_at("/data").any(|(_, file)| text(file).contains("podSubnet: "))) {
        let message = "kubeadm-config has no `podSubnet`, and without it the operator creates no pool".to_owned();
        let help = "add `networking.podSubnet` to the ConfigMap kube-system/kubeadm-config, as `kubeadm init \
                    --pod-network-cidr` does; or list the pools under the top-level `ip_pools` alone";
        reporter.add(&rules::MISSING_POD_SUBNET, &desired_state.pools_subject(), message, help);
    }
    Ok(())
}
