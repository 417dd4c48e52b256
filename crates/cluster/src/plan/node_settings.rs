//! Turns the inputs' node entries into desired Nodes, each with only the labels and annotations that they set.

use std::collections::HashMap;

use calicogen_core::calico::node::{ANNOTATIONS, Node, NodeEntries, NodeEntry, NodeSettings, SECTION};
use calicogen_core::codes::health::NOT_READABLE;
use calicogen_core::wording::{did_you_mean, quoted};
use calicogen_core::{Origin, Rule, Severity};
use serde_json::{Value, json};

use super::desired::{DesiredObject, DesiredState, Purpose};
use super::reporter::{Reporter, Subject};
use super::search::is_owned_by;
use crate::client::{Api, Filter, Resource};
use crate::error::Result;
use crate::job::Job;
use crate::labels::INVENTORY_LABEL;
use crate::object::{Object, bare};
use crate::route::{Live, Route};
use crate::survey::Survey;
use crate::{ownership, rules};

/// Adds a desired Node for each live one that an entry is for. Returns all live Nodes, if there are entries.
pub(super) async fn add(
    api: &Api,
    job: &Job<'_>,
    survey: &Survey,
    desired_state: &mut DesiredState<'_>,
    reporter: &mut Reporter<'_>,
) -> Result<Option<Vec<Live>>> {
    let entries = NodeEntries::of(job.project);
    if entries.is_empty() {
        return Ok(None);
    }
    let route = Route::direct(Resource::NODES);
    let trimmed = |mut node: Value| {
        node.remove("/status", "images");
        Some(route.live(node))
    };
    let live = match api.list_as(&route.resource, Filter::default(), trimmed).await {
        // calicoctl's manifests lie in many a folder whose other objects need no right to the Nodes.
        Err(error) if error.status() == Some(403) && job.project.section(SECTION).is_none() => {
            if let Some(entry) = entries.named.values().next() {
                let message = "this user may not list nodes, so calicoctl's Node manifests are left out".to_owned();
                let subject = Subject::Node(entry.key.clone(), entry.origin.clone());
                reporter.add(&NOT_READABLE, &subject, message, "grant `list` and `patch` on them");
            }
            return Ok(None);
        }
        live => live?,
    };
    let passed_through =
        desired_state.objects.iter().enumerate().filter(|(_, desired)| ownership::is_node(&desired.value));
    let passed_through: HashMap<String, usize> =
        passed_through.map(|(index, desired)| (desired.value.name().to_owned(), index)).collect();

    let mut unknown = entries.named.clone();
    for found in &live {
        let is_ours = is_owned_by(found, job.name());
        let Some(node) = without_own_labels(&found.raw, is_ours) else { continue };
        let (named, settings) = (unknown.remove(&node.name), entries.settings_for(&node));
        let is_covered = named.is_some() || entries.selecting(&node).next().is_some();
        if !is_covered || (settings == NodeSettings::default() && !is_ours) {
            continue;
        }
        if let Some(entry) = named.filter(|_| !job.absent) {
            warn_of_detection(&entry, &found.raw, survey, reporter);
        }
        let index = passed_through.get(&node.name).copied().unwrap_or_else(|| {
            desired_state.objects.push(DesiredObject::generated(bare("v1", "Node", &node.name), Purpose::Input));
            desired_state.objects.len() - 1
        });
        let desired = &mut desired_state.objects[index].value;
        settings.labels.iter().for_each(|(key, value)| desired.set_label(key, Some(value)));
        settings.annotations().for_each(|(key, value)| desired.set_annotation(key, Some(&value)));
        desired.set_label(INVENTORY_LABEL, job.name());
    }
    for entry in unknown.values().filter(|_| !job.absent) {
        // A folder of manifests may keep that of a node which has left.
        let is_manifest = entry.origin.node().get("kind").is_some();
        let rule =
            Rule { severity: if is_manifest { Severity::Warning } else { Severity::Error }, ..rules::NODE_NOT_JOINED };
        let help = did_you_mean(&entry.key, live.iter().map(|node| node.raw.name()))
            .unwrap_or_else(|| "join it first, or set `checks: {node-not-joined: warning}`".into());
        let message = format!("the cluster has no Node {}, and calicogen never makes one", quoted(&entry.key));
        reporter.add(&rule, &Subject::Node(entry.key.clone(), entry.origin.clone()), message, help);
    }
    Ok(Some(live))
}

/// The node as selectors see it. If they saw what an earlier run has set, the next run could select other nodes.
fn without_own_labels(live: &Value, is_ours: bool) -> Option<Node> {
    let mut node = Node::of_value(live, Origin::unwritten())?;
    for keys in ownership::stale(live, &Value::Null).iter().filter(|_| is_ours) {
        if let [_, map, key] = keys.as_slice()
            && map == "labels"
        {
            node.settings.labels.remove(key);
        }
    }
    Some(node)
}

fn warn_of_detection(entry: &NodeEntry, live: &Value, survey: &Survey, reporter: &mut Reporter<'_>) {
    let addresses = [(entry.settings.ipv4, "V4"), (entry.settings.ipv6, "V6")];
    for ((address, family), key) in addresses.into_iter().zip(ANNOTATIONS) {
        let detection = format!("/spec/calicoNetwork/nodeAddressAutodetection{family}");
        let is_off = *survey.installation().at(&detection) == json!({});
        let is_detected =
            !is_off && ownership::is_filled_in(live, &["metadata", "annotations", key].map(str::to_owned));
        if let Some((address, detected)) = address.zip(live.annotation(key))
            && is_detected
            && address.to_string() != detected
        {
            let message = format!(
                "calico-node has detected {} on {}, and will replace {address} with it",
                quoted(detected),
                entry.key
            );
            let subject =
                Subject::Node(entry.key.clone(), entry.origin.get("address").unwrap_or_else(|| entry.origin.clone()));
            let help = "leave `address` out, or change the autodetection";
            reporter.add(&rules::ADDRESS_DETECTED, &subject, message, help);
        }
    }
}
