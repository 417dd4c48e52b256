//! Who is at the ends of flows. Felix names a pod by its `generateName`, and an address only as public or private.

use std::collections::BTreeSet;

use calicogen_core::names;
use calicogen_core::wording::quoted;
use compact_str::CompactString;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::model::Numbered;
use crate::objects::{Labels, Name, keys};

/// What stands at one end of a flow.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Pods,
    /// A NetworkSet or, without a namespace, a GlobalNetworkSet or a host endpoint. Flows do not tell those two apart.
    Object,
    Network(Network),
}

/// An address that no endpoint or network set holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub(super) enum Network {
    #[strum(to_string = "PUBLIC NETWORK")]
    Public,
    #[strum(to_string = "PRIVATE NETWORK")]
    Private,
}

/// One end of some flows. A workload has several if the labels of its pods differ.
#[derive(Debug)]
pub(super) struct End {
    pub(super) kind: Kind,
    /// For pods, the name of their workload.
    pub(super) name: Name,
    /// The labels that all the pods behind the flows share, without those that Calico adds.
    pub(super) labels: Labels,
    /// Felix drops Calico's labels from a flow that sums up several connections, so this is often unknown.
    pub(super) account: Option<CompactString>,
}

/// The fields of a flow that describe one end.
#[derive(Debug, Default)]
pub(super) struct EndFields {
    pub(super) name: String,
    pub(super) namespace: String,
    pub(super) labels: String,
}

/// What all the flows together say about one name.
#[derive(Debug, Default)]
struct Facts {
    accounts: BTreeSet<CompactString>,
    hash: Option<CompactString>,
    /// It came with a namespace among its labels and no orchestrator, as a NetworkSet does.
    has_labels_of_a_set: bool,
    /// Felix reports for its own pods and hosts only.
    has_reported: bool,
    /// The labels that its flows share, as far as they have any.
    common_labels: Option<Labels>,
}

/// Numbers the ends of flows as they are read.
#[derive(Debug, Default)]
pub(super) struct Ends {
    names: IndexMap<Name, Facts, FxBuildHasher>,
    /// The number of a name, and labels.
    ends: Numbered<(usize, Labels)>,
    /// Most ends repeat, so each spelling is parsed once.
    by_spelling: FxHashMap<Box<str>, u32>,
    spelling: String,
}

impl Ends {
    pub(super) fn number(&mut self, written: &EndFields, is_reporter: bool) -> Result<u32, String> {
        self.spelling.clear();
        self.spelling.extend([&written.namespace, "\0", &written.name, "\0", &written.labels]);
        let number = match self.by_spelling.get(self.spelling.as_str()) {
            Some(&number) => number,
            None => {
                let number = self.add(written)?;
                self.by_spelling.insert(self.spelling.as_str().into(), number);
                number
            }
        };
        self.names[self.ends[number as usize].0].has_reported |= is_reporter;
        Ok(number)
    }

    fn add(&mut self, written: &EndFields) -> Result<u32, String> {
        let namespace = match written.namespace.as_str() {
            "" | "-" | "Global" => "",
            name if names::check_label(name).is_ok() => name,
            name => return Err(format!("{} cannot be the name of a namespace", quoted(name))),
        };
        let label = |text| str::split_once(text, '=').ok_or_else(|| format!("the label {} has no `=`", quoted(text)));
        let texts = written.labels.split('|').map(str::trim).filter(|text| !text.is_empty());
        let all: Labels = texts.map(label).collect::<Result<_, _>>()?;
        let is_own = |key: &str| ![keys::NAMESPACE, keys::ORCHESTRATOR, keys::ACCOUNT].contains(&key);
        let own: Labels = all.iter().filter(|(key, _)| is_own(key)).collect();

        let entry = self.names.entry(Name::new(namespace, &written.name));
        let (name, facts) = (entry.index(), entry.or_default());
        facts.accounts.extend(all.get(keys::ACCOUNT).map(Into::into));
        facts.hash = facts.hash.take().max(all.get("pod-template-hash").map(Into::into));
        facts.has_labels_of_a_set |= all.get(keys::NAMESPACE).is_some() && all.get(keys::ORCHESTRATOR).is_none();
        if own != Labels::default() {
            facts.common_labels = Some(shared(facts.common_labels.iter().chain([&own])));
        }
        Ok(self.ends.insert_full((name, own)).0 as u32)
    }

    /// The ends by their numbers.
    pub(super) fn finish(self) -> Vec<End> {
        let end = |(name, labels): &(usize, Labels)| {
            let (name, facts) = self.names.get_index(*name)?;
            let kind = kind(name, facts);
            Some(End {
                kind,
                name: match kind {
                    Kind::Pods => Name::new(&name.namespace, workload(&name.name, facts.hash.as_deref())),
                    Kind::Object => name.clone(),
                    Kind::Network(network) => Name::global(&network.to_string()),
                },
                // A flow may come without any label. Those of the other flows of the same name then hold for it.
                labels: facts.common_labels.as_ref().filter(|_| *labels == Labels::default()).unwrap_or(labels).clone(),
                account: facts.accounts.first().filter(|_| facts.accounts.len() == 1).cloned(),
            })
        };
        self.ends.iter().filter_map(end).collect()
    }
}

/// The labels that all of some sets have.
pub(super) fn shared<'a>(sets: impl Iterator<Item = &'a Labels> + Clone) -> Labels {
    let first = sets.clone().next().into_iter().flat_map(Labels::iter);
    first.filter(|&(key, value)| sets.clone().all(|labels| labels.get(key) == Some(value))).collect()
}

/// In doubt a name in a namespace is a pod's: a policy for a network set does nothing, but a pod needs its own.
fn kind(name: &Name, facts: &Facts) -> Kind {
    match (name.namespace(), name.name.as_str()) {
        (None, "PUBLIC NETWORK" | "pub") => Kind::Network(Network::Public),
        (None, "PRIVATE NETWORK" | "pvt") => Kind::Network(Network::Private),
        (None, _) => Kind::Object,
        (_, name) if facts.has_labels_of_a_set && !facts.has_reported && !name.ends_with('*') => Kind::Object,
        _ => Kind::Pods,
    }
}

/// `web-7d4b9c8f6d-*` is the Deployment `web`, `backup-29012345-*` the CronJob `backup`, and `db-*` whatever is `db`.
fn workload<'a>(name: &'a str, hash: Option<&str>) -> &'a str {
    let Some(stem) = name.strip_suffix('*').map(|stem| stem.trim_end_matches('-')).filter(|stem| !stem.is_empty())
    else {
        return name;
    };
    match stem.rsplit_once('-') {
        Some((workload, last)) if Some(last) == hash || is_generated(last) => workload,
        _ => stem,
    }
}

/// Whether a word is a number, a digest or one of Kubernetes' hashes, which have no vowels.
pub(super) fn is_generated(word: &str) -> bool {
    let is_made_of = |alphabet: &str| word.chars().all(|c| alphabet.contains(c));
    word.len() >= 8
        && word.contains(|c: char| c.is_ascii_digit())
        && (is_made_of("bcdfghjklmnpqrstvwxz2456789") || is_made_of("0123456789abcdef"))
}
