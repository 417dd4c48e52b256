//! What the page says of itself: what it is a map of, and what it leaves out.

use std::collections::BTreeSet;

use calicogen_core::wording::escaped;
use serde_json::{Value, json};

use super::error::is_chosen;
use super::matrix::Map;
use crate::objects::PodNetwork;

pub(super) fn source(map: &Map<'_>) -> Value {
    let settings = &map.model.state.settings;
    json!({
        "sources": Value::from_iter(map.sources.iter().map(escaped)),
        "namespaces": Value::from_iter(map.namespaces.iter().map(escaped)),
        "release": settings.release.to_string(),
        "staged": settings.staged,
    })
}

/// Sentences, each with the names that it is about.
pub(super) fn left_out(map: &Map<'_>) -> Value {
    let state = map.model.state;
    let is_shown = |namespace: &str| is_chosen(namespace, &map.namespaces);
    let finished =
        state.pods.values().filter(|pod| pod.network == PodNetwork::Finished && is_shown(&pod.name.namespace));
    let staged = state.policies.keys().filter(|key| key.staged && !state.settings.staged);
    let others = state.known_namespaces().into_iter().filter(|namespace| !is_shown(namespace));
    let lists: [(&str, BTreeSet<String>); 4] = [
        ("The other namespaces, and their connections with these", others.map(escaped).collect()),
        (
            "Workloads on their node's network, which no pod policy protects and no selector finds",
            map.host_network_workloads().iter().map(escaped).collect(),
        ),
        ("Staged policies, which count only with --staged", staged.map(escaped).collect()),
        ("Pods that have finished", finished.map(|pod| escaped(&pod.name)).collect()),
    ];
    let named = lists.into_iter().filter(|(_, items)| !items.is_empty());
    let always = [
        "Whether a route leads to a pod, and whether anything listens there",
        "The addresses and ports of Services: each pair is a connection straight to a pod",
        "Nodes without a host endpoint, which count as outside addresses although each reaches its own pods",
    ];
    named
        .chain(always.map(|text| (text, BTreeSet::new())))
        .map(|(text, items)| json!({"text": text, "items": items}))
        .collect()
}
