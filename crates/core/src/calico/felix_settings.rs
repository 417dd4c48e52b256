//! The FelixConfiguration values that are in force on a node. See felix/calc/config_batcher.go.

use std::collections::BTreeMap;

use super::document::Document;
use super::field::Field;
use super::kind::Kind;
use super::selector::Selector;

/// The FelixConfigurations of a cluster.
#[derive(Debug, Clone, Default)]
pub struct FelixConfigurations<'a> {
    by_name: BTreeMap<&'a str, &'a Document>,
    /// Those with a `nodeSelector`, the oldest first.
    with_selector: Vec<(Selector, &'a Document)>,
}

impl<'a> FelixConfigurations<'a> {
    /// Picks them out of documents of any kind. A later one replaces an earlier one of the same name.
    pub fn among(documents: impl IntoIterator<Item = &'a Document>) -> Self {
        let of_kind = documents.into_iter().filter(|document| document.calico_kind() == Some(Kind::FelixConfiguration));
        let by_name: BTreeMap<_, _> = of_kind.map(|document| (document.name(), document)).collect();
        let selector = |&document: &&'a Document| {
            let text = document.spec().get("nodeSelector").non_empty_str()?;
            Some((Selector::parse(text).ok()?, document))
        };
        let mut with_selector: Vec<_> = by_name.values().filter_map(selector).collect();
        // One that has no creation time yet will be the newest.
        with_selector.sort_by_key(|(_, document)| {
            let created = document.metadata().get("creationTimestamp").as_str();
            (created.is_none(), created)
        });
        Self { by_name, with_selector }
    }

    /// What holds on a node that has no configuration of its own.
    pub fn cluster_wide(&self) -> FelixSettings<'a> {
        FelixSettings([None, None, self.by_name.get("default").copied()])
    }

    /// What holds on the node `name`, whose labels `label` looks up.
    pub fn on_node<'v>(&self, name: &str, label: &impl Fn(&str) -> Option<&'v str>) -> FelixSettings<'a> {
        let selecting = self.with_selector.iter().find(|(selector, _)| selector.matches(label));
        let named = |name: &str| self.by_name.get(name).copied();
        FelixSettings([named(&format!("node.{name}")), selecting.map(|&(_, document)| document), named("default")])
    }
}

/// The configurations of one node, the strongest first: `node.NAME`, the oldest that selects the node, and `default`.
#[derive(Debug, Clone, Copy, Default)]
pub struct FelixSettings<'a>([Option<&'a Document>; 3]);

impl<'a> FelixSettings<'a> {
    /// The configuration that decides a field of `spec`; `None` if Felix's default holds.
    pub fn source(&self, key: &'a str) -> Option<&'a Document> {
        self.0.into_iter().flatten().find(|document| document.spec().get(key).is_present())
    }

    /// The value of a field of `spec`; `None` if Felix's default holds.
    pub fn get(&self, key: &'a str) -> Option<Field<'a>> {
        self.source(key).map(|document| document.spec().get(key))
    }
}
