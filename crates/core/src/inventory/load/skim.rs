//! Tells from a file's words and top-level keys that no check needs it. In a large repository that is true of nearly
//! all, and costs a small part of parsing them.

use std::path::Path as FilePath;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::passed_over::{Category, PassedOver};
use super::settings::{SETTING_KEYS, inventory_keys};
use super::{resemblance, stray, unfinished};
use crate::calico::kind::Kind;
use crate::text::wording::nearest;

/// The first files are all parsed, which gives each manifest its own line and name among what is passed over.
const PARSED_ANYWAY: usize = 200;

/// The kinds of Kubernetes that checks look things up in.
#[rustfmt::skip]
const READ_KINDS: [&str; 17] = [
    "Namespace", "ServiceAccount", "Service", "Endpoints", "EndpointSlice", "Node", "Secret", "Role", "ClusterRole",
    "Pod", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job", "CronJob", "ReplicationController",
];

static TELLING_WORDS: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new("[Cc]alico|CALICO|tigera|NetworkPolicy|services?-endpoint|patches").ok());

#[derive(Debug, Default)]
pub(super) struct Skimmer {
    files: usize,
    /// For each top-level key so far, whether it is or resembles one of ours.
    is_telling: FxHashMap<String, bool>,
}

impl Skimmer {
    /// Why a file needs no parsing. `None` in any doubt.
    pub(super) fn dismiss(&mut self, name: &str, bytes: &[u8]) -> Option<PassedOver> {
        self.files += 1;
        let text =
            str::from_utf8(bytes).ok().filter(|_| self.files > PARSED_ANYWAY && !name.ends_with("Chart.yaml"))?;
        if TELLING_WORDS.as_ref()?.is_match(text) {
            return None;
        }
        let (category, reason) = if text.contains("{{") && unfinished::templates_folder(FilePath::new(name)).is_some() {
            (Category::Unread, unfinished::TEMPLATE)
        } else {
            match self.skim(text) {
                Content::MayBeOurs => return None,
                Content::OtherKinds => (Category::OtherKind, "its manifests are of other kinds"),
                Content::NoMaps if !resemblance::has_only_foreign_keys(text) => return None,
                Content::NoMaps | Content::OtherKeys => (Category::Foreign, stray::NOTHING_OF_OURS),
            }
        };
        Some(PassedOver::file(name, category, reason))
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
                if !is_word(kind) || kind.is_empty() || READ_KINDS.contains(&kind) || Kind::from_name(kind).is_some() {
                    return Content::MayBeOurs;
                }
                content = Content::OtherKinds;
            } else if self.is_telling(key) {
                return Content::MayBeOurs;
            }
            has_keys = true;
            has_foreign_keys |= !SETTING_KEYS.contains(&key) && !key.starts_with("x-");
        }
        content
    }

    fn is_telling(&mut self, key: &str) -> bool {
        if let Some(&known) = self.is_telling.get(key) {
            return known;
        }
        let sections = inventory_keys().filter(|key| !SETTING_KEYS.contains(key));
        let is_telling = ["items", "defaultFelixConfiguration", "kubernetesServiceEndpoint"].contains(&key)
            || nearest(key, sections).is_some();
        *self.is_telling.entry(key.to_owned()).or_insert(is_telling)
    }
}

enum Content {
    MayBeOurs,
    OtherKinds,
    OtherKeys,
    /// It is a list, JSON, or anything else whose keys do not start its lines.
    NoMaps,
}
