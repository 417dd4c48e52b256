//! Merges inventories of both forms: maps deeply, everything else replaced.

use std::borrow::Cow;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::inventory::render::Section;
use crate::text::node::{Data, Entry, Node};
use crate::text::origin::Origin;
use crate::text::path::Path;
use crate::text::source::Source;

/// The top-level keys of a Kapitan class or target, and of what `kapitan inventory` prints.
const KAPITAN_KEYS: [&str; 6] = ["parameters", "classes", "applications", "exports", "environment", "__reclass__"];

/// The parameters that Kapitan adds when it resolves an inventory.
const RESOLVED_MARKS: [&str; 2] = ["_reclass_", "_kapitan_"];

/// The inventories so far.
#[derive(Debug, Default)]
pub(super) struct Merged {
    /// Each inventory's sections and settings.
    layers: Vec<Node>,
    /// The last `parameters` that has a `namespace`.
    parameters: Option<Node>,
    /// Whether any input had Kapitan's `parameters`, with our sections or without.
    pub(super) has_parameters: bool,
    /// Whether any input had our sections in Kapitan's form.
    pub(super) is_kapitan: bool,
}

/// The entry `parameters.generators.calico`.
pub(super) fn kapitan_sections(inventory: &Node) -> Option<&Entry> {
    inventory.get("parameters")?.get("generators")?.entry("calico")
}

/// A path without Kapitan's prefix, so that a key has one name in both forms.
pub(super) fn section_path(path: &Path) -> Path {
    let prefix = Path::parse("parameters.generators.calico");
    path.steps().strip_prefix(prefix.steps()).unwrap_or(path.steps()).iter().cloned().collect()
}

impl Merged {
    /// Takes in one inventory, and says whether it held anything of ours.
    pub(super) fn add(&mut self, inventory: &Node, is_from_door: bool) -> bool {
        let Some(parameters) = inventory.get("parameters").filter(|parameters| parameters.as_map().is_some()) else {
            self.layers.push(inventory.clone());
            return true;
        };
        self.has_parameters = true;
        let earlier = self.layers.len();
        if parameters.entry("namespace").is_some() {
            self.parameters = Some(parameters.clone());
        }
        if let Some(sections) = kapitan_sections(inventory) {
            self.is_kapitan = true;
            let data = match &sections.value.data {
                Data::Null => Data::Map(Arc::default()),
                _ if !is_from_door && RESOLVED_MARKS.iter().any(|mark| parameters.entry(mark).is_some()) => {
                    literal(&sections.value).data
                }
                written => written.clone(),
            };
            self.layers.push(Node { data, span: sections.key_span });
        }
        let entries = inventory.pairs().iter();
        let beside: Arc<[Entry]> =
            entries.filter(|entry| !KAPITAN_KEYS.contains(&entry.key.as_str())).cloned().collect();
        if !beside.is_empty() {
            self.layers.push(Node { data: Data::Map(beside), span: inventory.span });
        }
        self.layers.len() > earlier
    }

    /// The one inventory that all of them make, if there were any, and Kapitan's `parameters` with the namespace.
    pub(super) fn into_origins(self, sources: &Arc<[Source]>) -> (Option<Origin>, Option<Origin>) {
        // A layer that is no map must not wipe out the others unseen: it is the one to report.
        let layers = match self.layers.iter().find(|layer| layer.as_map().is_none()) {
            Some(unusable) => vec![unusable],
            None => self.layers.iter().collect(),
        };
        let origin = |node| Origin::new(sources.clone(), node);
        let parameters =
            self.parameters.as_ref().map(|node| origin(Node::default()).child("parameters", node.span, node));
        (merge(&layers, Level::Top).map(origin), parameters)
    }
}

/// Escapes each `${` again. In what Kapitan has resolved, one that is left was written `\${` and is meant as text.
fn literal(node: &Node) -> Node {
    let data = match &node.data {
        Data::Plain(text) | Data::Text(text) if text.contains("${") => Data::Text(text.replace("${", "\\${").into()),
        Data::List(items) => Data::List(items.iter().map(literal).collect()),
        Data::Map(entries) => {
            Data::Map(entries.iter().map(|entry| Entry { value: literal(&entry.value), ..entry.clone() }).collect())
        }
        other => other.clone(),
    };
    Node { data, span: node.span }
}

/// Where in an inventory a value stands, as far as that matters to merging.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Level {
    Top,
    /// A section that describes one resource. There `true` means `{}`.
    Single,
    /// An Installation's `cni` or `calico_network`, whose keys have two spellings.
    EitherSpelling,
    Other,
}

impl Level {
    fn below(self, key: &str) -> Self {
        match self {
            Self::Top if Section::with_key(key).is_some_and(|section| section.kind.has_single_section()) => {
                Self::Single
            }
            Self::Single if matches!(key, "cni" | "calico_network") => Self::EitherSpelling,
            _ => Self::Other,
        }
    }

    /// What two keys have in common if they are the same one.
    fn identity(self, key: &str) -> Cow<'_, str> {
        if self == Self::EitherSpelling { key.replace('_', "").to_lowercase().into() } else { key.into() }
    }
}

/// Merges maps deeply and replaces everything else, as Helm does with values and Ansible with `hash_behaviour = merge`.
pub(crate) fn deeply(layers: &[&Node]) -> Option<Node> {
    merge(layers, Level::Other)
}

/// One inventory of several, the later over the earlier.
pub(crate) fn merged(layers: &[&Node]) -> Node {
    merge(layers, Level::Top).unwrap_or_else(|| Data::Map(Arc::default()).into())
}

/// Merges all layers in one pass, so that a thousand small files cost no more than one large one.
fn merge(layers: &[&Node], level: Level) -> Option<Node> {
    let last = *layers.last()?;
    let merges = |layer: &Node| layer.as_map().is_some() || (level == Level::Single && layer.as_bool() == Some(true));
    let maps = &layers[layers.iter().rposition(|layer| !merges(layer)).map_or(0, |at| at + 1)..];
    if maps.len() < 2 {
        return Some(last.clone());
    }
    let mut by_key: IndexMap<_, (&Entry, Vec<&Node>), FxBuildHasher> = IndexMap::default();
    for map in maps {
        // Both spellings in one map are counted apart, for the renderer to report.
        let mut counts: FxHashMap<Cow<'_, str>, usize> = FxHashMap::default();
        for entry in map.pairs() {
            let identity = level.identity(&entry.key);
            let count = *counts.entry(identity.clone()).and_modify(|count| *count += 1).or_default();
            let (latest, values) = by_key.entry((identity, count)).or_insert((entry, Vec::new()));
            *latest = entry;
            values.push(&entry.value);
        }
    }
    let merged = |(latest, values): (&Entry, Vec<&Node>)| Entry {
        value: merge(&values, level.below(&latest.key)).unwrap_or_default(),
        ..latest.clone()
    };
    Some(Node { data: Data::Map(by_key.into_values().map(merged).collect()), span: last.span })
}
