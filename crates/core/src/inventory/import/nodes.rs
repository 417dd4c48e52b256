//! Writes node entries as an inventory's `nodes`.

use serde_json::{Map, Value, json};

use crate::calico::node::{NodeEntry, NodeSettings, SECTION};

/// Adds `nodes` to an inventory, unless there are no entries.
pub fn add_nodes<'a>(inventory: &mut Value, entries: impl IntoIterator<Item = &'a NodeEntry>) {
    let section: Map<String, Value> = entries.into_iter().map(|entry| (entry.key.clone(), written(entry))).collect();
    if !section.is_empty() {
        inventory[SECTION] = section.into();
    }
}

fn written(entry: &NodeEntry) -> Value {
    let NodeSettings { labels, ipv4, ipv6, as_number, cluster_id } = &entry.settings;
    let address = if ipv4.is_some() && ipv6.is_some() { json!([ipv4, ipv6]) } else { json!(ipv4.or(*ipv6)) };
    let keys = [
        ("selector", json!(entry.selector.as_ref().map(ToString::to_string))),
        ("labels", json!(Some(labels).filter(|labels| !labels.is_empty()))),
        ("address", address),
        ("as_number", json!(as_number)),
        ("route_reflector_cluster_id", json!(cluster_id)),
    ];
    keys.into_iter().filter(|(_, value)| !value.is_null()).collect()
}
