//! The known nodes, against each other and against the selectors that should find them.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::calico::bgp::Selection;
use crate::calico::document::Document;
use crate::calico::field::Field;
use crate::calico::kind::Kind;
use crate::calico::lookup::pools;
use crate::calico::net::Family;
use crate::calico::node::{Conflict, Node, NodeEntries, NodeEntry, NodeForm, Nodes, is_kubernetes_label};
use crate::calico::project::Project;
use crate::calico::selector::{Operator, Selector};
use crate::codes::{Rule, bgp, nodes as codes};
use crate::text::report::{Finding, Report};
use crate::text::wording::{counted, did_you_mean, first_few, quoted};

/// The checks of the known nodes, and what they need to report a finding where a node was written.
pub(super) struct NodeChecks<'a> {
    pub(super) project: &'a Project,
    pub(super) nodes: &'a Nodes,
    entries: NodeEntries,
    manifests: OnceCell<FxHashMap<&'a str, &'a Document>>,
}

impl<'a> NodeChecks<'a> {
    pub(super) fn new(project: &'a Project, nodes: &'a Nodes) -> Self {
        Self { project, nodes, entries: NodeEntries::of(project), manifests: OnceCell::new() }
    }

    /// Reports a rule at a node: at `key` of its entry in `nodes`, or at `field` of calicoctl's manifest.
    pub(super) fn raise<'r>(
        &self,
        report: &'r mut Report,
        rule: &Rule,
        node: &Node,
        [key, field]: [&str; 2],
        message: String,
    ) -> &'r mut Finding {
        let manifests = self.manifests.get_or_init(|| {
            let documents = self.project.documents.iter().filter(|document| NodeForm::of(&document.value).is_some());
            documents.map(|document| (document.name(), document)).collect()
        });
        let entries = self.entries.named.get(&node.name).into_iter().chain(self.entries.selecting(node));
        let entry = entries.min_by_key(|entry| entry.origin.node().get(key).is_none());
        let manifest = manifests.get(node.name.as_str()).copied();
        match (entry, manifest) {
            (Some(entry), _) if manifest.is_none_or(|manifest| manifest.origin.id() != entry.origin.id()) => {
                report.raise_at(rule, &entry.origin, key, message)
            }
            (_, Some(manifest)) if NodeForm::of(&manifest.value) == Some(NodeForm::Calicoctl) => {
                report.raise(rule, manifest, field, message)
            }
            (_, Some(manifest)) => report.raise(rule, manifest, "metadata.annotations", message),
            _ => report.raise_on(rule, &node.origin, message),
        }
    }

    pub(super) fn entries_disagree(&self, report: &mut Report) {
        let mut reported = Vec::new();
        for node in self.nodes.iter() {
            let Some(Conflict { entries: [earlier, later], key }) = self.entries.conflict(node) else { continue };
            if !reported.contains(&(&earlier.key, &later.key)) {
                reported.push((&earlier.key, &later.key));
                let message = format!("{} selects {} too, and differs in `{key}`", quoted(&earlier.key), node.name);
                report
                    .raise_at(&codes::NODE_ENTRIES_DISAGREE, &later.origin, key, message)
                    .label(earlier.origin.place(&key.into()), "the other value")
                    .help("make the selectors exclude each other, or set the value in the node's named entry");
            }
        }
    }

    pub(super) fn duplicate_addresses(&self, report: &mut Report) {
        let mut owners = FxHashMap::default();
        for node in self.nodes.iter() {
            for address in Family::BOTH.into_iter().filter_map(|family| node.settings.address(family)) {
                let first = *owners.entry(address.address()).or_insert(&node.name);
                if *first != node.name {
                    let message = format!("{} has the address {}, and so has {first}", node.name, address.address());
                    self.raise(report, &codes::DUPLICATE_NODE_ADDRESS, node, ["address", "spec.bgp"], message);
                }
            }
        }
    }

    pub(super) fn reflectors_without_cluster_id(&self, report: &mut Report) {
        for node in self.nodes.iter().filter(|node| node.settings.cluster_id.is_none()) {
            if node.settings.labels.iter().any(|(key, value)| key.ends_with("route-reflector") && value != "false") {
                let message = "is labelled as a route reflector, and reflects nothing without a cluster ID";
                let at = ["route_reflector_cluster_id", "spec.bgp.routeReflectorClusterID"];
                self.raise(report, &bgp::REFLECTOR_WITHOUT_CLUSTER_ID, node, at, format!("{} {message}", node.name))
                    .help("give it one: an unused IPv4 address, such as 244.0.0.1");
            }
        }
    }

    /// Returns whether a BGPPeer that selects no known node may well select others, so that its sessions are unknown.
    pub(super) fn unmatched_selectors(&self, report: &mut Report) -> bool {
        let are_all_known = self.nodes.iter().all(|node| node.has_all_labels);
        let selection = Selection::new(self.nodes);
        let none_of = format!("none of the {}", counted(self.nodes.len(), "known node"));
        let mut unused: FxHashMap<&str, &NodeEntry> =
            self.entries.selecting.iter().map(|entry| (entry.key.as_str(), entry)).collect();
        for entry in self.nodes.iter().flat_map(|node| self.entries.selecting(node)) {
            unused.remove(entry.key.as_str());
        }
        for entry in self.entries.selecting.iter().filter(|entry| are_all_known && unused.contains_key(&*entry.key)) {
            report.raise_at(&codes::NO_NODE_SELECTED, &entry.origin, "selector", format!("this selects {none_of}"));
        }

        // Says whether the selector matches no known node, and others may.
        let mut check = |document: &Document, field: Field<'_>| {
            let Some(text) = field.as_str().filter(|text| selection.matching(text).is_empty()) else { return false };
            let Ok(selector) = Selector::parse(text) else { return false };
            if !are_all_known && may_match_others(&selector, unused.values().copied()) {
                return true;
            }
            report
                .raise(&codes::NO_NODE_SELECTED, document, field, format!("{} selects {none_of}", quoted(text)))
                .help_if(self.nearest_labels(&selector));
            false
        };
        for pool in pools(self.project).into_iter().filter(|pool| !pool.is_idle()) {
            check(pool.document, pool.field.get("nodeSelector"));
        }
        let mut is_open = false;
        for peer in self.project.of_kind(Kind::BGPPeer) {
            is_open |= check(peer, peer.spec().get("nodeSelector"));
            is_open |= check(peer, peer.spec().get("peerSelector"));
        }
        for peer in self.project.of_kind(Kind::BGPPeer) {
            let field = peer.spec().get("node");
            if let Some(name) = field.as_str().filter(|name| !name.is_empty() && self.nodes.named(name).is_none()) {
                report
                    .raise(&codes::NO_NODE_SELECTED, peer, &field, format!("{} is {none_of}", quoted(name)))
                    .help_if(did_you_mean(name, self.nodes.iter().map(|node| node.name.as_str())));
            }
        }
        is_open
    }

    /// What the nodes have in place of the first label that the selector asks for.
    fn nearest_labels(&self, selector: &Selector) -> Option<String> {
        let (key, _) = *required_labels(selector).first()?;
        let values: BTreeSet<&str> = self.nodes.iter().filter_map(|node| node.label(key)).collect();
        if !values.is_empty() {
            return Some(format!(
                "their values of {} are {}",
                quoted(key),
                first_few(values.into_iter().map(quoted), 5)
            ));
        }
        let keys = self.nodes.iter().flat_map(|node| node.settings.labels.keys()).map(String::as_str);
        did_you_mean(key, keys).or_else(|| Some(format!("give a node the label {} under `nodes`", quoted(key))))
    }
}

/// Whether a selector may match a node that the inventory does not name, or a label that it does not show. `unused` are
/// the entries whose selectors match no known node, which shows that there are more nodes.
fn may_match_others<'e>(selector: &Selector, mut unused: impl Iterator<Item = &'e NodeEntry>) -> bool {
    let fits = |entry: &NodeEntry| {
        let required = entry.selector.as_ref().map(required_labels).unwrap_or_default();
        let asked_for = |key: &str| required.iter().find(|(name, _)| *name == key).map(|(_, value)| *value);
        selector.matches(&|key| entry.settings.labels.get(key).map(String::as_str).or_else(|| asked_for(key)))
    };
    selector.any_part(&mut |part| part.key().is_some_and(is_kubernetes_label))
        || selector.matches(&|_| None)
        || unused.any(fits)
}

/// Labels that a node which the selector matches could have.
fn required_labels(selector: &Selector) -> Vec<(&str, &str)> {
    match selector {
        Selector::Has(key) => vec![(key, "")],
        Selector::Compare { key, operator: Operator::Equals, value } => vec![(key, value)],
        Selector::In { key, values, negated: false } => values.iter().map(|value| (&**key, &**value)).collect(),
        Selector::And(parts) | Selector::Or(parts) => parts.iter().flat_map(required_labels).collect(),
        _ => Vec::new(),
    }
}
