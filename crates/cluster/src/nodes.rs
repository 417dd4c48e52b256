//! Reads a cluster's nodes and what their BGP depends on.

use std::collections::BTreeSet;

use calicogen_core::calico::bgp::KINDS;
use calicogen_core::calico::node::{ANNOTATIONS, NodeEntry, NodeSettings, is_kubernetes_label};
use calicogen_core::selector::Selector;
use calicogen_core::wording::listed;
use calicogen_core::{Document, Field, Kind, Origin};
use serde_json::Value;

use crate::client::{Cluster, Filter, MANAGER, Resource};
use crate::error::{Error, Result};
use crate::labels::INVENTORY_LABEL;
use crate::lister::Lister;
use crate::object::Object;
use crate::ownership;
use crate::survey::Survey;

impl Cluster {
    /// The Nodes, and the objects that their sessions and routes depend on.
    pub fn bgp_objects(&self, survey: &Survey) -> Result<Vec<Document>> {
        let lister = Lister::new(&self.api, survey.api);
        let read = async { Ok::<_, Error>(lister.nodes().await?.zip(bgp_objects(&lister, survey).await?)) };
        let forbidden = || Error::MayNotList(listed(lister.forbidden(), "and"));
        let (nodes, objects) = self.runtime.block_on(read)?.ok_or_else(forbidden)?;
        Ok(nodes.into_iter().chain(objects).map(Document::unwritten).collect())
    }

    /// What people have set on the Nodes, unless those may not be listed. Of the labels that calicogen has not set,
    /// only those count that a selector in `configuration` asks for.
    pub fn node_entries(&self, configuration: &[Document]) -> Result<Option<Vec<NodeEntry>>> {
        let mut selected = BTreeSet::new();
        configuration.iter().for_each(|document| note_node_labels(&document.value["spec"], &mut selected));
        let lister = Lister::new(&self.api, None);

        self.runtime.block_on(lister.list(&Resource::NODES, Filter::default(), |node| as_entry(&node, &selected)))
    }
}

/// The objects of [`KINDS`] and of a manifest install, unless one of those kinds may not be listed.
pub(crate) async fn bgp_objects(lister: &Lister<'_>, survey: &Survey) -> Result<Option<Vec<Value>>> {
    let mut objects = Some(Vec::from_iter(survey.install_settings()));
    for kind in KINDS.into_iter().filter(|&kind| kind != Kind::Installation) {
        objects = objects.zip(lister.of_kind(kind).await?).map(|(objects, more)| [objects, more].concat());
    }
    Ok(objects)
}

/// Adds the keys that the selectors of nodes in `value` ask for.
fn note_node_labels(value: &Value, keys: &mut BTreeSet<String>) {
    for (name, inner) in value.entries_at("") {
        let text = inner.as_str().filter(|_| matches!(name.as_str(), "nodeSelector" | "peerSelector"));
        if let Some(Ok(selector)) = text.map(Selector::parse) {
            selector.any_part(&mut |part| {
                keys.extend(part.key().filter(|key| !is_kubernetes_label(key)).map(str::to_owned));
                false
            });
        }
        note_node_labels(inner, keys);
    }
    value.as_array().into_iter().flatten().for_each(|item| note_node_labels(item, keys));
}

/// `None` for a Node on which nobody has set anything.
fn as_entry(node: &Value, selected: &BTreeSet<String>) -> Option<NodeEntry> {
    let is_set_by = |map: &str, key: &str, is_one: fn(&str) -> bool| {
        ownership::managers_of(node, &["metadata", map, key].map(str::to_owned)).any(is_one)
    };
    let is_ours = |manager: &str| manager == MANAGER;
    // calico-node has had several names as a field manager, so an address counts only from a tool that people use.
    let is_a_person = |manager: &str| [MANAGER, "kubectl", "calicoctl"].iter().any(|tool| manager.starts_with(tool));
    let [ipv4, ipv6, ..] = ANNOTATIONS.map(|key| is_set_by("annotations", key, is_a_person));

    let mut settings = NodeSettings::of_metadata(&Field::root(&node["metadata"]));
    settings
        .labels
        .retain(|key, _| key != INVENTORY_LABEL && (selected.contains(key) || is_set_by("labels", key, is_ours)));
    settings.ipv4 = settings.ipv4.filter(|_| ipv4);
    settings.ipv6 = settings.ipv6.filter(|_| ipv6);
    let is_set = settings != NodeSettings::default();
    is_set.then(|| NodeEntry { key: node.name().to_owned(), selector: None, settings, origin: Origin::unwritten() })
}
