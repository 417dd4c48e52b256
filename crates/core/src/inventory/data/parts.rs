//! Splits what the class or the role gets into what is known in full and what is not.
//!
//! An object with an unknown value is left out whole: without its `nets`, a rule would match everything.

use rustc_hash::FxHashSet;
use serde_json::json;

use super::given::{Given, literal_block};
use crate::calico::kind::Kind;
use crate::calico::net::Cidr;
use crate::codes::{Rule, Version, bgp, controllers, hosts, installation, nodes, policy_lints, pools, verdicts};
use crate::inventory::load::{Category, Inputs, PassedOver, cut_off};
use crate::inventory::render::Section;
use crate::inventory::unknown;
use crate::text::diagnostic::Place;
use crate::text::node::{Data, Entry, Node, Span};
use crate::text::path::{Path, Step};
use crate::text::source::Source;
use crate::text::wording::quoted;

/// The lints that object to an object's absence, and so must be silent while any is left out.
const ABOUT_ABSENCE: [&Rule; 18] = [
    &policy_lints::MISSING_TIER,
    &policy_lints::MISSING_FILTER,
    &verdicts::DNS_CUT_OFF,
    &verdicts::SYSTEM_PODS_CUT_OFF,
    &verdicts::LOG_ONLY_POLICY,
    &pools::NO_USABLE_POOL,
    &pools::POOL_OF_ONE_BLOCK,
    &pools::RESERVATION_OUTSIDE_POOLS,
    &bgp::MESH_OFF_WITHOUT_PEERS,
    &hosts::HOST_ENDPOINT_WITHOUT_POLICY,
    &hosts::SERVICE_NOT_ADVERTISED,
    &installation::WHISKER_WITHOUT_GOLDMANE,
    &controllers::ANNOTATED_POOL_UNUSABLE,
    &nodes::NO_NODE_SELECTED,
    &nodes::ONE_SIDED_SESSION,
    &nodes::SESSION_AS_MISMATCH,
    &nodes::REFLECTORS_APART,
    &nodes::MISSING_ROUTES,
];

/// The two parts of what is [`Given`].
#[derive(Debug)]
pub struct Parts {
    /// The objects that are known in full, with the diagnostics and notes of all the data.
    pub known: Inputs,
    /// The Calico version, if the data shows it.
    pub version: Option<Version>,
    sources: Vec<Source>,
    /// The other objects, as inventories.
    incomplete: Vec<Node>,
}

impl Parts {
    /// Splits the values for a cluster that has `live_pools`.
    pub fn of(given: &Given, live_pools: &[Cidr]) -> Self {
        let (mut parts, layers) = Self::start(given, live_pools);
        let ours = given.sources.iter().filter(|source| source.text().contains("calicogen"));
        ours.filter_map(cut_off).for_each(|entry| parts.known.pass_over(entry));
        let mut left_out_paths = LeftOut::default();
        let mut unknown_manifests = FxHashSet::default();
        for (index, layer) in layers.iter().enumerate() {
            for (path, value) in unknown::all(layer) {
                let left_out = if layer.as_list().is_some() || layer.entry("kind").is_some() {
                    unknown_manifests.insert(index);
                    left_out_paths.changes_verdicts |= !is_secret(layer);
                    "its manifest is left out".to_owned()
                } else if layers[index + 1..].iter().any(|later| replaces(later, &path)) {
                    continue;
                } else {
                    left_out_paths.add(&path, layer)
                };
                parts.note(value, &left_out);
            }
        }
        let lacks_objects = !left_out_paths.whole.is_empty() || !unknown_manifests.is_empty();
        if left_out_paths.changes_verdicts
            && let Some(expect) = layers.iter().rev().find_map(|layer| layer.entry("expect"))
        {
            left_out_paths.add(&"expect".into(), &Node::default());
            let reason = "`expect` is not checked, because an object that it depends on is left out";
            parts.known.pass_over(parts.entry(expect.key_span, reason.to_owned()));
        }
        let part = |is_incomplete: bool| {
            let of_layer = |(index, layer): (usize, &Node)| match unknown_manifests.contains(&index) {
                true => is_incomplete.then(|| layer.clone()),
                false => left_out_paths.part(layer, &Path::root(), is_incomplete),
            };
            layers.iter().enumerate().filter_map(of_layer).filter(|layer| !unknown::is(layer)).collect::<Vec<Node>>()
        };
        parts.known.start_with(Inputs::over(parts.sources.clone()));
        add_layers(&mut parts.known, &parts.sources, part(false));
        if lacks_objects {
            let off = ABOUT_ABSENCE.map(|rule| Entry::new(rule.code, Span::default(), Data::Bool(false).into()));
            let checks = Entry::new("checks", Span::default(), Data::Map(off.into()).into());
            parts.known.add_data(Data::Map([checks].into()).into());
            parts.incomplete = part(true);
        }
        parts
    }

    /// For one file of several, in which no object is known in full.
    pub fn alone(given: &Given) -> Self {
        let (mut parts, layers) = Self::start(given, &[]);
        for (_, value) in layers.iter().flat_map(unknown::all) {
            parts.note(value, "it is not checked");
        }
        parts.incomplete = layers.into_iter().filter(|layer| !unknown::is(layer)).collect();
        parts
    }

    /// The objects that are not known in full, if there are any.
    pub fn incomplete(&self) -> Option<Inputs> {
        (!self.incomplete.is_empty()).then(|| {
            let mut inputs = Inputs::over(self.sources.clone());
            inputs.secrets.clone_from(&self.known.secrets);
            add_layers(&mut inputs, &self.sources, self.incomplete.iter().cloned());
            inputs
        })
    }

    fn start(given: &Given, live_pools: &[Cidr]) -> (Self, Vec<Node>) {
        let mut known = Inputs::default();
        known.secrets.clone_from(&given.secrets);
        let (layers, refusals) = match given.layers(live_pools) {
            Ok(layers) => (layers, Vec::new()),
            Err(refusals) => (Vec::new(), refusals),
        };
        given.diagnostics.iter().cloned().chain(refusals).for_each(|found| known.add_refusal(found));
        // A level or a file that was not read may override any value that was.
        given.unread.iter().for_each(|entry| known.pass_over(PassedOver { stops_writes: true, ..entry.clone() }));
        let version = layers.iter().rev().find_map(|layer| layer.get("version")).and_then(Node::as_str);
        let version = version.and_then(|version| Version::parse_any(version).ok());
        (Self { known, version, sources: given.sources.clone(), incomplete: Vec::new() }, layers)
    }

    fn note(&mut self, value: &Node, consequence: &str) {
        if let Some(why) = unknown::why(value).filter(|why| !why.is_empty()) {
            let entry = self.entry(value.span, format!("{why}, so {consequence}"));
            self.known.pass_over(PassedOver { stops_writes: true, is_unknown_value: true, ..entry });
        }
    }

    fn entry(&self, span: Span, reason: String) -> PassedOver {
        let Place { file, line, .. } = Place::of_span(self.sources.get(span.source as usize), span);
        PassedOver { line, ..PassedOver::file(file.as_deref().unwrap_or("<inventory>"), Category::Unread, reason) }
    }
}

/// The paths of the objects and settings that are left out.
#[derive(Default)]
struct LeftOut {
    whole: FxHashSet<Path>,
    /// The paths that lead to those.
    ancestors: FxHashSet<Path>,
    changes_verdicts: bool,
}

impl LeftOut {
    /// Leaves out the object or setting that contains the value at `path` of `layer`, and gives the words for a note
    /// about it.
    fn add(&mut self, path: &Path, layer: &Node) -> String {
        let key = match path.steps().first() {
            Some(Step::Key(key)) => key.as_str(),
            _ => "",
        };
        let kind = Section::with_key(key).map(|section| section.kind);
        let length = match key {
            // Any object may be in that namespace.
            "namespace" => 0,
            "manifests" => 2,
            _ => 1 + usize::from(kind.is_some_and(|kind| !kind.has_single_section())),
        };
        let steps = &path.steps()[..length.min(path.steps().len())];
        self.changes_verdicts |= match key {
            "version" | "name" | "allow" | "checks" => false,
            "manifests" => !layer.at(steps).is_some_and(is_secret),
            _ => kind.is_none_or(|kind: Kind| kind.row().affects_verdicts),
        };
        self.ancestors.extend((0..steps.len()).map(|length| steps[..length].iter().cloned().collect::<Path>()));
        let unit: Path = steps.iter().cloned().collect();
        let left_out = match steps {
            [] => "nothing is rendered".to_owned(),
            _ => format!("{} is left out", quoted(&unit.to_string())),
        };
        self.whole.insert(unit);
        left_out
    }

    /// The part of the value at `path` that is left out, or the other part.
    fn part(&self, node: &Node, path: &Path, left_out: bool) -> Option<Node> {
        let is_whole = self.whole.contains(path);
        let data = match &node.data {
            Data::Map(entries) if !is_whole && self.ancestors.contains(path) => {
                let part = |entry: &Entry| {
                    Some(Entry {
                        value: self.part(&entry.value, &path.join(entry.key.as_str()), left_out)?,
                        ..entry.clone()
                    })
                };
                Data::Map(entries.iter().filter_map(part).collect())
            }
            Data::List(items) if !is_whole && self.ancestors.contains(path) => {
                // Each manifest keeps its index, which findings name.
                let part = |(index, item): (usize, &Node)| {
                    self.part(item, &path.join(index), left_out).unwrap_or_else(no_manifests)
                };
                Data::List(items.iter().enumerate().map(part).collect())
            }
            _ => return (is_whole == left_out).then(|| node.clone()),
        };
        Some(Node { data, span: node.span })
    }
}

fn add_layers(inputs: &mut Inputs, sources: &[Source], layers: impl IntoIterator<Item = Node>) {
    for layer in layers {
        match (literal_block(sources, &layer), layer.as_str()) {
            (Some((name, text)), _) => inputs.add_file(name, text.into()),
            (None, Some(text)) => inputs.add_file("<inventory>", text.into()),
            (None, None) => inputs.add_data(layer),
        }
    }
}

/// An input that adds nothing.
pub fn no_manifests() -> Node {
    Node::from(&json!({"apiVersion": "v1", "kind": "List", "items": []}))
}

fn is_secret(manifest: &Node) -> bool {
    manifest.get("kind").and_then(Node::as_str) == Some("Secret")
}

/// Whether `layer` takes the place of what an earlier one has at `path`, instead of merging with it.
fn replaces(layer: &Node, path: &Path) -> bool {
    (1..=path.steps().len())
        .filter_map(|length| Some((length, layer.at(&path.steps()[..length])?)))
        .any(|(length, node)| node.as_map().is_none() && !(length == 1 && node.as_bool() == Some(true)))
}
