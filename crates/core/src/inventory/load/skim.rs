//! Tells from a file's words and top-level keys that no check needs it. In a large repository that is true of nearly
//! all, and costs a small part of parsing them.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::passed_over::{Category, PassedOver};
use super::settings::{SETTING_KEYS, inventory_keys};
use super::{resemblance, unfinished, unlabelled};
use crate::calico::kind::Kind;
use crate::text::source::Source;
use crate::text::wording::nearest;

/// The first files are all parsed, which gives each manifest its own line and name among what is passed over.
const PARSED_ANYWAY: usize = 200;

/// With more files of workloads than this, only those are parsed that a file of ours may refer to.
const MOST_WORKLOAD_FILES: usize = 1000;

/// The kinds of Kubernetes that hold for a whole cluster, and that checks look things up in.
const CLUSTER_KINDS: [&str; 3] = ["Namespace", "Node", "ClusterRole"];

/// The kinds that checks only look up by a name, a namespace or a label.
#[rustfmt::skip]
const WORKLOAD_KINDS: [&str; 14] = [
    "ServiceAccount", "Service", "Endpoints", "EndpointSlice", "Secret", "Role", "Pod", "Deployment", "StatefulSet",
    "DaemonSet", "ReplicaSet", "Job", "CronJob", "ReplicationController",
];

static CALICO_WORDS: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new("[Cc]alico|CALICO|tigera|NetworkPolicy|services?-endpoint|patches|externalIPs|loadBalancerIP|podSubnet")
        .ok()
});

const UNMENTIONED: &str = "it is one of very many with workloads, and no file of Calico's has its names or namespace";

#[derive(Debug, Default)]
pub(super) struct Skimmer {
    files: usize,
    /// For each top-level key so far, whether it is or resembles one of ours.
    suggests_ours: FxHashMap<String, bool>,
    /// The name and text of each file of workloads. Whether they are needed shows only at the end.
    workloads: Vec<(String, Vec<u8>)>,
}

pub(super) enum Skimmed {
    /// The file's name and content.
    Needed(String, Vec<u8>),
    Skipped(PassedOver),
}

impl Skimmer {
    /// Judges a file, or holds it back until [`Self::finish`]. In any doubt it is needed.
    pub(super) fn take(&mut self, name: &str, bytes: Vec<u8>) -> Option<Skimmed> {
        self.files += 1;
        let is_candidate = |text: &&str| {
            self.files > PARSED_ANYWAY
                && !name.ends_with("Chart.yaml")
                && CALICO_WORDS.as_ref().is_some_and(|words| !words.is_match(text))
        };
        let Some(text) = str::from_utf8(&bytes).ok().filter(is_candidate) else {
            return Some(Skimmed::Needed(name.to_owned(), bytes));
        };
        if let Some(entry) = unfinished::chart_template(name, text, false, |_| false) {
            return Some(Skimmed::Skipped(entry));
        }
        let (category, reason) = match self.skim(text) {
            Content::Workloads => {
                self.workloads.push((name.to_owned(), bytes));
                return None;
            }
            Content::OtherKinds => (Category::OtherKind, "its manifests are of other kinds"),
            Content::OtherKeys => (Category::Foreign, unlabelled::NOTHING_OF_OURS),
            Content::NoMaps if resemblance::has_only_foreign_keys(text) => {
                (Category::Foreign, unlabelled::NOTHING_OF_OURS)
            }
            Content::NoMaps | Content::MayBeOurs => return Some(Skimmed::Needed(name.to_owned(), bytes)),
        };
        Some(Skimmed::Skipped(PassedOver::file(name, category, reason)))
    }

    /// Judges the files that were held back, by the `sources` that are needed.
    pub(super) fn finish(self, sources: &[Source]) -> Vec<Skimmed> {
        // An expectation may be about any address.
        let are_all_needed = self.workloads.len() <= MOST_WORKLOAD_FILES
            || sources.iter().any(|source| source.text().contains("expect:"));
        let ours =
            sources.iter().map(Source::text).filter(|text| !are_all_needed && resemblance::text_is_like_ours(text));
        let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '.';
        let words = ours.flat_map(|text| text.split(|c| !is_in_name(c))).filter(|word| !word.is_empty());
        // The checks know the cluster's DNS without being told.
        let words: FxHashSet<&str> = words.chain(["kube-system"]).collect();
        let judge = |(name, bytes): (String, Vec<u8>)| {
            let mut names = names_in(str::from_utf8(&bytes).unwrap_or_default()).peekable();
            if are_all_needed || names.peek().is_none() || names.any(|name| words.contains(name)) {
                drop(names);
                Skimmed::Needed(name, bytes)
            } else {
                Skimmed::Skipped(PassedOver::file(&name, Category::OtherKind, UNMENTIONED))
            }
        };
        self.workloads.into_iter().map(judge).collect()
    }

    fn skim(&mut self, text: &str) -> Content {
        let mut content = Content::OtherKeys;
        // Of the document that is being read.
        let (mut has_keys, mut has_foreign_keys) = (false, false);
        for line in text.lines().chain(["---"]) {
            if line.starts_with("---") && line.trim_end().len() == 3 {
                if has_keys && !has_foreign_keys {
                    return Content::MayBeOurs;
                }
                (has_keys, has_foreign_keys) = (false, false);
                continue;
            }
            let is_inside = has_keys && (line.starts_with(' ') || line.starts_with("- "));
            if is_inside || matches!(line.trim_start().bytes().next(), None | Some(b'#')) {
                continue;
            }
            let is_word = |key: &str| key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-./".contains(&byte));
            let Some((key, value)) = line.split_once(':').filter(|(key, _)| is_word(key)) else {
                return Content::NoMaps;
            };
            if key == "kind" {
                let kind = value.split('#').next().unwrap_or_default().trim().trim_matches(['"', '\'']);
                if !is_word(kind) || kind.is_empty() || CLUSTER_KINDS.contains(&kind) || Kind::from_name(kind).is_some()
                {
                    return Content::MayBeOurs;
                }
                content =
                    content.max(if WORKLOAD_KINDS.contains(&kind) { Content::Workloads } else { Content::OtherKinds });
            } else if self.suggests_ours(key) {
                return Content::MayBeOurs;
            }
            has_keys = true;
            has_foreign_keys |= !SETTING_KEYS.contains(&key) && !key.starts_with("x-");
        }
        content
    }

    fn suggests_ours(&mut self, key: &str) -> bool {
        if let Some(&known) = self.suggests_ours.get(key) {
            return known;
        }
        let sections = inventory_keys().filter(|key| !SETTING_KEYS.contains(key));
        let suggests_ours = ["items", "defaultFelixConfiguration", "kubernetesServiceEndpoint"].contains(&key)
            || nearest(key, sections).is_some();
        *self.suggests_ours.entry(key.to_owned()).or_insert(suggests_ours)
    }
}

/// The names and namespaces of the objects in a text, and the labels that name their application.
fn names_in(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| {
        let pair = line.trim_ascii_start();
        let is_outer = line.len() - pair.len() <= 4;
        let is_name =
            (is_outer && pair.starts_with("name")) || (pair.starts_with("app") && !pair.starts_with("appProtocol"));
        let (_, value) = is_name.then(|| pair.split_once(':')).flatten()?;
        Some(value.split('#').next()?.trim().trim_matches(['"', '\'']))
    })
}

/// What a file holds. Of its documents, the one that comes last here counts.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Content {
    OtherKeys,
    OtherKinds,
    Workloads,
    /// It is a list, JSON, or anything else whose keys do not start its lines.
    NoMaps,
    MayBeOurs,
}
