//! What the class or the role gets, and the inventories that this makes.

use super::files::Files;
use crate::calico::net::Cidr;
use crate::codes::input;
use crate::inventory::load::{self, PassedOver};
use crate::inventory::parameters::{self, Door};
use crate::inventory::unknown;
use crate::text::diagnostic::{Diagnostic, Place};
use crate::text::node::{Data, Entry, Node, Span};
use crate::text::path::Path;
use crate::text::secret;
use crate::text::source::Source;

/// Who owns the objects of the class and of the role, unless `inventory_name` says otherwise.
const DEFAULT_NAME: &str = "calico";

/// The values that the class gets on one node, or the role on one host, each with its place in the data.
#[derive(Debug, Default)]
pub struct Given {
    /// There is none if the data could not be read.
    pub(super) door: Option<Door>,
    pub(super) sources: Vec<Source>,
    pub(super) parameters: Vec<(String, Node)>,
    pub(super) inventories: Vec<Node>,
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) unread: Vec<PassedOver>,
    pub(super) secrets: Vec<String>,
}

impl Given {
    /// For data that could not be read at all.
    pub fn refused(diagnostics: Vec<Diagnostic>) -> Self {
        Self { diagnostics, ..Self::default() }
    }

    /// Takes over what `files` has found so far.
    pub(super) fn new(door: Door, files: &mut Files, parameters: Vec<(String, Node)>, inventories: Vec<Node>) -> Self {
        let parameters = parameters.into_iter().map(|(name, value)| (name, plain_data(&value, files))).collect();
        let inventories = inventories.iter().flat_map(documents).map(|node| plain_data(node, files)).collect();
        let (diagnostics, unread) = (std::mem::take(&mut files.diagnostics), std::mem::take(&mut files.unread));
        let (sources, secrets) = (files.sources.clone(), std::mem::take(&mut files.secrets));
        Self { door: Some(door), sources, parameters, inventories, diagnostics, unread, secrets }
    }

    /// Whether Calico is installed with the operator, if the data shows that.
    pub fn uses_operator(&self) -> Option<bool> {
        parameters::uses_operator(self.door?, &self.parameters_map()).ok()
    }

    /// Whether the data leaves Calico itself to another installer.
    pub fn applies_only(&self) -> bool {
        self.door.is_some_and(|door| parameters::applies_only(door, &self.parameters_map()).unwrap_or_default())
    }

    pub(super) fn parameter(&self, name: &str) -> Option<&Node> {
        let key = self.door?.key(name);
        self.parameters.iter().find(|(given, _)| *given == key).map(|(_, value)| value)
    }

    fn parameters_map(&self) -> Node {
        let entries = self.parameters.iter().map(|(name, value)| Entry::new(name, value.span, value.clone()));
        Data::Map(entries.collect()).into()
    }

    /// The inventories in the order that they merge in, for a cluster that has `live_pools`.
    pub(super) fn layers(&self, live_pools: &[Cidr]) -> Result<Vec<Node>, Vec<Diagnostic>> {
        let Some(door) = self.door else { return Ok(Vec::new()) };
        // Only the two switches can be refused here.
        let at_switch = |found: Diagnostic| {
            let name = if self.uses_operator().is_none() { "operator" } else { "apply_only" };
            let span = self.parameter(name).map(|switch| switch.span).unwrap_or_default();
            found.at(Place::of_span(self.sources.get(span.source as usize), span))
        };
        let around = parameters::inventories(door, &self.parameters_map(), live_pools)
            .map_err(|found| found.into_iter().map(at_switch).collect::<Vec<_>>())?;
        let name = self.parameter("inventory_name").cloned().unwrap_or_else(|| Data::Text(DEFAULT_NAME.into()).into());
        let name = Data::Map([Entry::new("name", name.span, name)].into()).into();
        Ok([around.first].into_iter().chain(self.inventories.iter().cloned()).chain([around.last, name]).collect())
    }
}

/// A value as one inventory or manifest, or as a list of them.
fn documents(node: &Node) -> impl Iterator<Item = &Node> {
    node.one_or_many().iter().filter(|item| !item.is_null())
}

/// Reports what neither door can pass on: a key that is no text, a date, a symbol. Each becomes unknown.
fn plain_data(root: &Node, files: &mut Files) -> Node {
    fn copy(node: &Node, path: &mut Path, files: &mut Files) -> Node {
        let refuse = |files: &mut Files, path: &Path, span, message: &str| {
            let found = files.diagnostic(&input::INVALID_VALUE, span, message).help("put it in quotes");
            let path = Some(secret::shown_path(path).to_string()).filter(|path| !path.is_empty());
            files.diagnostics.push(Diagnostic { path, ..found });
            unknown::quiet(span)
        };
        let data = match &node.data {
            Data::Plain(_) => return refuse(files, path, node.span, "this is read as a date, a symbol or an infinity"),
            Data::List(items) => {
                let item = |(index, item): (usize, &Node)| copy(item, &mut path.join(index), files);
                Data::List(items.iter().enumerate().map(item).collect())
            }
            Data::Map(entries) => {
                let pair = |entry: &Entry| {
                    path.push(entry.key.as_str());
                    let value = if entry.plain_key {
                        refuse(files, path, entry.key_span, "this key is not read as text")
                    } else {
                        copy(&entry.value, path, files)
                    };
                    path.pop();
                    Entry::new(&entry.key, entry.key_span, value)
                };
                Data::Map(entries.iter().map(pair).collect())
            }
            other => other.clone(),
        };
        Node { data, span: node.span }
    }
    copy(root, &mut Path::root(), files)
}

/// Merges the values of a key's `levels`, the lowest first, into one inventory. Each is a map or a list of maps.
pub fn layered(levels: &[Node]) -> Result<Node, (Span, String)> {
    let layers: Vec<&Node> = levels.iter().flat_map(documents).collect();
    match layers.iter().find(|layer| layer.as_map().is_none() || layer.entry("kind").is_some()) {
        Some(other) => {
            let found =
                if other.as_map().is_some() { "a manifest, which belongs under `manifests`" } else { other.describe() };
            Err((other.span, format!("each level must hold an inventory as a map, and one holds {found}")))
        }
        None => Ok(load::merged(&layers)),
    }
}

/// The name of the data file among `sources` that has this YAML text as a literal block, and the text on those lines.
pub fn literal_block<'s>(sources: &'s [Source], node: &Node) -> Option<(&'s str, String)> {
    let (source, text) = (sources.get(node.span.source as usize).filter(|_| node.span.line > 0)?, node.as_str()?);
    let is_first =
        |line: &u32| source.line(*line).map(str::trim) == Some(text.lines().next().unwrap_or_default().trim());
    let line = (node.span.line..=node.span.line + 1).find(is_first)?;
    Some((source.name(), "\n".repeat(line as usize - 1) + text))
}
