//! Finds Calico's workloads on a cluster, wherever its installer put them.

use futures::future::try_join_all;
use serde_json::Value;

use super::names::{CONFIG, CONTROLLERS, DEPLOYMENTS, NAMESPACE, NODE, TYPHA};
use super::{installer, workload};
use crate::client::{Api, Filter, Resource};
use crate::error::{Result, unless};
use crate::object::Object;

/// A Helm release puts the operator into whichever namespace it is given.
pub(crate) async fn operator_elsewhere(api: &Api) -> Result<Option<Value>> {
    let filter = Filter { labels: "k8s-app=tigera-operator", ..Filter::default() };
    Ok(unless(&[403], api.list(&Resource::DEPLOYMENTS, filter).await)?.into_iter().next())
}

/// Canal and other installers give calico-node's DaemonSet another name or namespace.
pub(crate) async fn node_elsewhere(api: &Api) -> Result<Option<Value>> {
    let mut all = unless(&[403], api.list(&Resource::DAEMON_SETS, Filter::default()).await)?;
    all.retain(|daemons| {
        !daemons.list_at("/metadata/ownerReferences").iter().any(|owner| owner.kind() == "Installation")
    });
    Ok(all.into_iter().find(|daemons| {
        let image = workload::image(daemons);
        !workload::container(daemons, NODE).is_null() || (image.name == "node" && image.stem.contains("calico"))
    }))
}

/// The ConfigMap that calico-node reads, and the Deployments that come with it.
pub(crate) async fn beside(api: &Api, node: &Value) -> Result<(Option<Value>, Vec<Value>)> {
    let source = workload::containers(node).find_map(|container| workload::source(container, "CNI_NETWORK_CONFIG"));
    let config =
        api.get_if_allowed(&Resource::CONFIG_MAPS, node.namespace(), source.map_or(CONFIG, |from| from.0)).await?;
    let get = async |name| api.get_if_allowed(&Resource::DEPLOYMENTS, node.namespace(), name).await;
    Ok((config, try_join_all(DEPLOYMENTS.map(get)).await?.into_iter().flatten().collect()))
}

/// The workloads that must run in manifest mode, by name. One that is missing is null.
pub(crate) async fn manifest_workloads(api: &Api) -> Result<Vec<(String, Value)>> {
    let node = match api.get(&Resource::DAEMON_SETS, NAMESPACE, NODE).await? {
        Some(node) => Some(node),
        None => node_elsewhere(api).await?,
    };
    let Some(node) = node else { return Ok(vec![(NODE.to_owned(), Value::Null)]) };
    let (config, mut deployments) = beside(api, &node).await?;
    // Typha is switched off by scaling it down, and some installers do without the controllers.
    deployments.retain(|found| found.name() != TYPHA || found.at("/spec/replicas") != 0);
    let needs_controllers =
        node.name() == NODE && installer::distribution(&node, &config.unwrap_or_default()).is_none();
    let mut workloads: Vec<_> =
        [node].into_iter().chain(deployments).map(|found| (found.name().to_owned(), found)).collect();
    if needs_controllers && !workloads.iter().any(|(name, _)| name == CONTROLLERS) {
        // Read again, so that a Deployment which the user may not see is an error and does not pass for missing.
        let controllers = api.get(&Resource::DEPLOYMENTS, workloads[0].1.namespace(), CONTROLLERS).await?;
        workloads.insert(1, (CONTROLLERS.to_owned(), controllers.unwrap_or_default()));
    }
    Ok(workloads)
}
