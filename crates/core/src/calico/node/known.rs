//! The known nodes: the Node objects, with the inputs' settings laid over them.

use std::collections::BTreeMap;
use std::ops::Deref;

use rustc_hash::FxHashMap;

use super::entry::{NodeEntry, SECTION};
use super::object::{Node, NodeForm};
use super::settings::NodeSettings;
use crate::calico::document::Document;
use crate::calico::project::Project;
use crate::calico::selector::{Operator, Selector};
use crate::text::report::Report;

/// Where calicoctl's Node repeats the labels that it has from Kubernetes.
const KUBE_LABELS: &str = "projectcalico.org/kube-labels";

/// All that the inputs set on nodes: the inventory's `nodes`, and calicoctl's Node manifests.
#[derive(Debug, Clone, Default)]
pub struct NodeEntries {
    /// By the node's name. An entry in `nodes` is laid over a manifest of the same name.
    pub named: BTreeMap<String, NodeEntry>,
    /// Those with a selector.
    pub selecting: Vec<NodeEntry>,
    /// The positions of those whose selector requires a label, by its key and value. With this index, a node is not
    /// tested against the entries of every other rack.
    requiring: BTreeMap<String, FxHashMap<String, Vec<usize>>>,
    /// The positions of the others.
    open: Vec<usize>,
}

/// Two entries with selectors that give one node different values.
#[derive(Debug)]
pub struct Conflict<'a> {
    /// The earlier entry and the later one.
    pub entries: [&'a NodeEntry; 2],
    /// The key that they disagree on, as an entry spells it.
    pub key: &'static str,
}

impl NodeEntries {
    /// The project's entries, without the values that are wrong.
    pub fn of(project: &Project) -> Self {
        Self::read(project, &mut Report::default())
    }

    /// Like [`NodeEntries::of`], and reports the values that are wrong.
    pub(crate) fn read(project: &Project, report: &mut Report) -> Self {
        let written = project.section(SECTION).map(|section| NodeEntry::read_all(&section, report));
        let mut entries = Self::default();
        for mut entry in project.documents.iter().filter_map(entry_of_manifest).chain(written.into_iter().flatten()) {
            if let Some(selector) = &entry.selector {
                let positions = match required_label(selector) {
                    Some((key, value)) => {
                        entries.requiring.entry(key.into()).or_default().entry(value.into()).or_default()
                    }
                    None => &mut entries.open,
                };
                positions.push(entries.selecting.len());
                entries.selecting.push(entry);
                continue;
            }
            if let Some(NodeEntry { mut settings, .. }) = entries.named.remove(&entry.key) {
                settings.overlay(&entry.settings);
                entry.settings = settings;
            }
            entries.named.insert(entry.key.clone(), entry);
        }
        entries
    }

    /// Whether the inputs set nothing on any node, and name none.
    pub fn is_empty(&self) -> bool {
        self.named.is_empty() && self.selecting.is_empty()
    }

    /// The entries whose selectors find a node. They see its labels with those of its named entry on top.
    pub fn selecting<'a>(&'a self, node: &'a Node) -> impl Iterator<Item = &'a NodeEntry> {
        let own = self.named.get(&node.name).map(|entry| &entry.settings.labels);
        let label = move |key: &str| own.and_then(|own| own.get(key)).map(String::as_str).or_else(|| node.label(key));
        let likely = self.requiring.iter().filter_map(|(key, by_value)| by_value.get(label(key)?));
        let mut positions: Vec<usize> = likely.flatten().chain(&self.open).copied().collect();
        positions.sort_unstable();
        let candidates = positions.into_iter().map(|position| &self.selecting[position]);
        candidates.filter(move |entry| entry.selector.as_ref().is_some_and(|each| each.matches(&label)))
    }

    /// All that the entries set on one node. Its named entry wins.
    pub fn settings_for(&self, node: &Node) -> NodeSettings {
        let mut settings = NodeSettings::default();
        self.selecting(node).chain(self.named.get(&node.name)).for_each(|entry| settings.overlay(&entry.settings));
        settings
    }

    /// The first two entries that disagree about a value of this node which its named entry does not settle.
    pub fn conflict<'a>(&'a self, node: &'a Node) -> Option<Conflict<'a>> {
        let nothing = NodeSettings::default();
        let own = self.named.get(&node.name).map_or(&nothing, |entry| &entry.settings);
        let mut first: BTreeMap<(&str, &str), (&NodeEntry, String)> = BTreeMap::new();
        for entry in self.selecting(node) {
            let NodeSettings { labels, as_number, cluster_id, .. } = &entry.settings;
            let labels = labels.iter().filter(|(key, _)| !own.labels.contains_key(*key));
            let as_number = as_number.filter(|_| own.as_number.is_none());
            let cluster_id = cluster_id.filter(|_| own.cluster_id.is_none());
            let values = labels
                .map(|(key, value)| ("labels", key.as_str(), value.clone()))
                .chain(as_number.map(|number| ("as_number", "", number.to_string())))
                .chain(cluster_id.map(|id| ("route_reflector_cluster_id", "", id.to_string())));
            for (key, label, value) in values {
                let (earlier, earlier_value) = first.entry((key, label)).or_insert((entry, value.clone()));
                if *earlier_value != value {
                    return Some(Conflict { entries: [earlier, entry], key });
                }
            }
        }
        None
    }
}

/// The key and value of a label that every node has which the selector matches.
fn required_label(selector: &Selector) -> Option<(&str, &str)> {
    match selector {
        Selector::Compare { key, operator: Operator::Equals, value } => Some((key, value)),
        Selector::And(parts) => parts.iter().find_map(required_label),
        _ => None,
    }
}

/// calicoctl's Node as an entry. The labels that it has from Kubernetes are not its to set.
fn entry_of_manifest(document: &Document) -> Option<NodeEntry> {
    let is_calicoctls = document.calico_kind().is_none() && NodeForm::of(&document.value) == Some(NodeForm::Calicoctl);
    let Node { name, mut settings, origin, .. } = is_calicoctls.then(|| Node::of(document))??;
    if let Some(text) = document.metadata().get("annotations").get(KUBE_LABELS).as_str() {
        let inherited: BTreeMap<String, String> = serde_json::from_str(text).unwrap_or_default();
        settings.labels.retain(|key, _| !inherited.contains_key(key));
    }
    Some(NodeEntry { key: name, selector: None, settings, origin })
}

/// Nodes, each once and in the order of their names.
#[derive(Debug, Clone, Default)]
pub struct Nodes(Vec<Node>);

impl Nodes {
    /// The nodes that the inputs show: the Node manifests, and the names in `nodes`.
    pub fn of(project: &Project) -> Self {
        let entries = NodeEntries::of(project);
        let named = entries.named.keys().map(|name| Node { name: name.clone(), ..Node::default() });
        let others = project.documents.iter().filter(|document| document.calico_kind().is_none());
        named.chain(others.filter_map(Node::of)).collect::<Self>().with(&entries)
    }

    /// The Nodes among a cluster's objects, with what the project sets on them. A name that only it has is left out.
    pub fn over<'a>(live: impl IntoIterator<Item = &'a Document>, project: &Project) -> Self {
        live.into_iter().filter_map(Node::of).collect::<Self>().with(&NodeEntries::of(project))
    }

    /// These nodes with the entries' settings.
    #[must_use]
    pub fn with(mut self, entries: &NodeEntries) -> Self {
        for node in &mut self.0 {
            let settings = entries.settings_for(node);
            node.settings.overlay(&settings);
            if let Some(entry) = entries.named.get(&node.name) {
                node.origin = entry.origin.clone();
            }
        }
        self
    }

    /// Where the node of this name stands among them.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.0.binary_search_by(|node| node.name.as_str().cmp(name)).ok()
    }

    /// The node of this name.
    pub fn named(&self, name: &str) -> Option<&Node> {
        self.0.get(self.position(name)?)
    }
}

/// Of two nodes with one name, the later counts.
impl FromIterator<Node> for Nodes {
    fn from_iter<I: IntoIterator<Item = Node>>(nodes: I) -> Self {
        let by_name: BTreeMap<String, Node> = nodes.into_iter().map(|node| (node.name.clone(), node)).collect();
        Self(by_name.into_values().collect())
    }
}

impl Deref for Nodes {
    type Target = [Node];

    fn deref(&self) -> &[Node] {
        &self.0
    }
}
