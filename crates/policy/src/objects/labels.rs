//! Labels, and the view of them that Calico's selectors get.

use std::sync::Arc;

use compact_str::CompactString;

/// The labels and prefixes that Calico adds.
pub(crate) mod keys {
    pub(crate) const NAMESPACE: &str = "projectcalico.org/namespace";
    pub(crate) const ORCHESTRATOR: &str = "projectcalico.org/orchestrator";
    pub(crate) const ACCOUNT: &str = "projectcalico.org/serviceaccount";
    /// On a namespace or a service account: its name.
    pub(crate) const NAME: &str = "projectcalico.org/name";
    /// On a namespace: its name, set by the API server.
    pub(crate) const METADATA_NAME: &str = "kubernetes.io/metadata.name";
    pub(crate) const NAMESPACE_PREFIX: &str = "pcns.";
    pub(crate) const ACCOUNT_PREFIX: &str = "pcsa.";
}

/// The labels of an object, sorted by key. Cloning is cheap.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Labels(Arc<[(CompactString, CompactString)]>);

impl Labels {
    /// The value under `key`.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.iter().find(|&(name, _)| name == key).map(|(_, value)| value)
    }

    /// The keys and values.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    /// Whether all of `other` are among these.
    pub fn includes(&self, other: &Self) -> bool {
        other.iter().all(|(key, value)| self.get(key) == Some(value))
    }
}

impl<K: Into<CompactString>, V: Into<CompactString>> FromIterator<(K, V)> for Labels {
    /// Of two values for one key, the first counts.
    fn from_iter<I: IntoIterator<Item = (K, V)>>(labels: I) -> Self {
        let mut labels: Vec<(CompactString, CompactString)> =
            labels.into_iter().map(|(key, value)| (key.into(), value.into())).collect();
        labels.sort_by(|a, b| a.0.cmp(&b.0));
        labels.dedup_by(|a, b| a.0 == b.0);
        Self(labels.into())
    }
}

/// A label's key, as the prefix under which it is inherited and the rest.
pub(crate) type LabelKey<'s> = (&'static str, &'s str);
/// A label as indexes list it.
pub(crate) type Label<'s> = (LabelKey<'s>, &'s str);

/// `None` for the inherited spellings of a name, which [`Identity::labels`] does not list.
pub(crate) fn label_key(key: &str) -> Option<LabelKey<'_>> {
    let inherited = |prefix: &'static str| Some((prefix, key.strip_prefix(prefix)?));
    match inherited(keys::NAMESPACE_PREFIX).or_else(|| inherited(keys::ACCOUNT_PREFIX)) {
        Some((_, keys::NAME | keys::METADATA_NAME)) => None,
        split => split.or(Some(("", key))),
    }
}

/// All that a selector can see of a pod, a host endpoint or a network set.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Identity<'s> {
    pub(crate) own: &'s Labels,
    pub(crate) namespace: Option<&'s str>,
    pub(crate) namespace_labels: Option<&'s Labels>,
    /// Only pods have one.
    pub(crate) account: Option<&'s str>,
    pub(crate) account_labels: Option<&'s Labels>,
}

impl<'s> Identity<'s> {
    /// The labels to index it by. They include any of its own that [`Identity::label`] discards.
    pub(crate) fn labels(self) -> impl Iterator<Item = Label<'s>> {
        let sources = [
            ("", Some(self.own)),
            (keys::NAMESPACE_PREFIX, self.namespace_labels),
            (keys::ACCOUNT_PREFIX, self.account_labels),
        ];
        let written = sources.into_iter().flat_map(|(prefix, labels)| {
            labels.into_iter().flat_map(Labels::iter).map(move |(key, value)| ((prefix, key), value))
        });
        let added = [keys::NAMESPACE, keys::ACCOUNT, keys::ORCHESTRATOR].into_iter();
        written.chain(added.filter_map(move |key| Some((("", key), self.label(key)?))))
    }

    /// Calico's labels override the object's own, and its own under the inherited prefixes are discarded.
    pub(crate) fn label(&self, key: &str) -> Option<&'s str> {
        if let Some(key) = key.strip_prefix(keys::NAMESPACE_PREFIX) {
            let is_name = key == keys::NAME || key == keys::METADATA_NAME;
            return if is_name { self.namespace } else { self.namespace_labels?.get(key) };
        }
        if let Some(key) = key.strip_prefix(keys::ACCOUNT_PREFIX) {
            return if key == keys::NAME { self.account } else { self.account_labels?.get(key) };
        }
        let added = match key {
            keys::NAMESPACE => self.namespace,
            keys::ACCOUNT => self.account,
            keys::ORCHESTRATOR => self.account.map(|_| "k8s"),
            _ => None,
        };
        added.or_else(|| self.own.get(key))
    }
}
