//! Rewrites each kind of selector into one over an [`crate::objects::Identity`], as Calico's converters do.

use std::sync::Arc;

use calicogen_core::calico::ParsedSelector;
use calicogen_core::selector::Selector;
use compact_str::{CompactString, format_compact};
use rustc_hash::FxHashMap;

use crate::objects::{Term, equals, keys};

/// Whose labels a selector tests.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum LabelsOf {
    /// Those of the pod or set itself.
    Object,
    /// Those of its namespace.
    Namespace,
    /// Those of its service account.
    Account,
}

impl LabelsOf {
    /// The key under which an object inherits `key`. All spellings of a name become one, so that lints can compare them.
    fn key(self, key: &str) -> CompactString {
        match (self, key) {
            (Self::Object, _) => key.into(),
            (Self::Namespace, keys::NAME | keys::METADATA_NAME) => CompactString::const_new(keys::NAMESPACE),
            (Self::Namespace, _) => format_compact!("{}{key}", keys::NAMESPACE_PREFIX),
            (Self::Account, keys::NAME) => CompactString::const_new(keys::ACCOUNT),
            (Self::Account, _) => format_compact!("{}{key}", keys::ACCOUNT_PREFIX),
        }
    }

    /// In a namespace selector, `all()` is whatever has a namespace and `global()` whatever has none.
    pub(super) fn rewrite(self, selector: &mut Selector) {
        let has_namespace = || Selector::Has(CompactString::const_new(keys::NAMESPACE));
        match selector {
            _ if self == Self::Object => {}
            Selector::All if self == Self::Namespace => *selector = has_namespace(),
            Selector::Global if self == Self::Namespace => *selector = Selector::Not(Box::new(has_namespace())),
            Selector::All | Selector::Global => {}
            Selector::Has(key) | Selector::Compare { key, .. } | Selector::In { key, .. } => *key = self.key(key),
            Selector::Not(inner) => self.rewrite(inner),
            Selector::And(parts) | Selector::Or(parts) => parts.iter_mut().for_each(|part| self.rewrite(part)),
        }
    }
}

/// The terms made so far, by their text.
#[derive(Debug)]
pub(super) struct Terms {
    by_text: [FxHashMap<CompactString, Term>; 3],
    namespaces: FxHashMap<CompactString, Term>,
    pods_only: Term,
}

impl Default for Terms {
    fn default() -> Self {
        let pods_only = Arc::new(equals(keys::ORCHESTRATOR, "k8s"));
        Self { by_text: Default::default(), namespaces: FxHashMap::default(), pods_only }
    }
}

impl Terms {
    /// `None` if the selector has not parsed.
    pub(super) fn of(&mut self, selector: &ParsedSelector<'_>, labels_of: LabelsOf) -> Option<Term> {
        let by_text = &mut self.by_text[labels_of as usize];
        if let Some(term) = by_text.get(selector.text) {
            return Some(term.clone());
        }
        let mut tree = selector.parsed.as_ref().ok()?.clone();
        labels_of.rewrite(&mut tree);
        Some(by_text.entry(selector.text.into()).or_insert(Arc::new(tree)).clone())
    }

    pub(super) fn in_namespace(&mut self, namespace: &str) -> Term {
        let term = self.namespaces.entry(namespace.into());
        term.or_insert_with(|| Arc::new(equals(keys::NAMESPACE, namespace))).clone()
    }

    /// Keeps network sets and hosts out of a Kubernetes selector.
    pub(super) fn pods_only(&self) -> Term {
        self.pods_only.clone()
    }
}
