//! Sorts the documents of one input into inventories, manifests and what is passed over.

use std::sync::Arc;

use super::ambiguous::Ambiguous;
use super::chart::Collector;
use super::classify::{self, Class};
use super::merge::{self, Merged};
use super::passed_over::{Category, DATA, PassedOver};
use super::purpose::Purpose;
use super::settings::is_inventory_key;
use super::unlabelled::{self, Context};
use super::{resemblance, unfinished};
use crate::calico::document::{Document, Provenance, Role};
use crate::codes::{Severity, input};
use crate::text::node::{Data, Node};
use crate::text::origin::Origin;
use crate::text::path::{Path, Step};
use crate::text::report::Report;
use crate::text::secret;
use crate::text::source::Source;
use crate::text::wording::quoted;
use crate::text::yaml::{Fault, Tree};

/// All that the inputs held.
#[derive(Default)]
pub(super) struct Loaded {
    pub(super) merged: Merged,
    pub(super) manifests: Vec<Document>,
    pub(super) chart: Collector,
    pub(super) passed_over: Vec<PassedOver>,
    pub(super) ambiguous: Vec<Ambiguous>,
    /// How many files in folders had nothing of use.
    pub(super) unused_files: usize,
    /// Whether there was an inventory, a manifest, or a `List` however empty.
    pub(super) found_any: bool,
}

/// Where a document stands in its input.
#[derive(Clone, Copy)]
pub(super) struct Position<'a> {
    /// The `List` object that it is an item of.
    pub(super) list: Option<&'a Node>,
    pub(super) context: Context<'a>,
    pub(super) in_folder: bool,
}

/// Adds the documents of each input to what is [`Loaded`].
pub(super) struct Sorter<'a> {
    pub(super) sources: Arc<[Source]>,
    pub(super) purpose: Purpose,
    pub(super) report: &'a mut Report,
    pub(super) loaded: Loaded,
    /// How many documents of the current input are inventories or Calico's manifests.
    pub(super) ours: usize,
    /// The line, category and reason of each document of the current input that is passed over.
    pub(super) skipped: Vec<(u32, Category, String)>,
}

impl Sorter<'_> {
    /// Records an input that had no use as one entry, with the most serious reason, and any other document by document.
    pub(super) fn end_input(&mut self, file: &str, used: bool) {
        let (ours, passed_over) = (std::mem::take(&mut self.ours), std::mem::take(&mut self.skipped));
        let entries = passed_over.into_iter().map(|(line, category, reason)| {
            let entry = match category {
                Category::Foreign if ours > 0 => {
                    let reason = "it is neither an inventory nor a manifest, in a file that has ours";
                    PassedOver::file(file, Category::Unread, reason)
                }
                _ => PassedOver::file(file, category, reason),
            };
            PassedOver { line: Some(line).filter(|&line| used && line > 0), ..entry }
        });
        if used {
            self.loaded.passed_over.extend(entries);
        } else {
            self.loaded.passed_over.extend(entries.min_by_key(|entry| entry.category));
        }
    }

    /// Passes over something at `line` that may have been ours.
    pub(super) fn unread(&mut self, line: u32, reason: impl Into<String>) {
        self.skipped.push((line, Category::Unread, reason.into()));
    }

    /// Takes in one document, and says whether any of it was of use.
    pub(super) fn tree(&mut self, tree: Tree, position: Position<'_>) -> bool {
        let Tree { root, mut faults } = tree;
        // Faults are taken from the end, part by part, and parts come in the order of their paths.
        faults.sort_by(|a, b| b.path.cmp(&a.path));
        let used = self.part(root, &Path::root(), &mut faults, position);
        self.loaded.found_any |= used;
        used
    }

    fn part(&mut self, node: Node, at: &Path, faults: &mut Vec<Fault>, position: Position<'_>) -> bool {
        let faults = take_faults(faults, at);
        let class = classify::classify(&node, position.list.is_some(), position.in_folder.then_some(position.context));
        if matches!(class, Class::Inventory | Class::Foreign) && self.chart_values(&node, &faults, &class, position) {
            return self.purpose != Purpose::Write;
        }
        match class {
            Class::List { key } => return self.list(node, key, faults, position),
            Class::Manifest => self.manifest(&node, faults, position),
            Class::Inventory => return self.inventory(&node, faults, position),
            Class::Foreign if node.is_null() && !position.in_folder => {
                self.unread(node.span.line, "an item of the list is empty");
                return false;
            }
            Class::Foreign => {
                if unlabelled::is_ambiguous(&node, position.context) {
                    let file = position.context.file.to_owned();
                    self.loaded.ambiguous.push(Ambiguous { file, node: node.clone() });
                }
                let (category, reason) = unlabelled::why_passed_over(&node, position.context);
                self.skipped.push((node.span.line, category, reason));
                return false;
            }
            Class::Unusable => {
                let message = format!("an inventory or a manifest is a map, and this is {}", node.describe());
                let origin = Origin::new(self.sources.clone(), node.clone());
                let finding = self.report.invalid(&origin, message);
                finding.help_if(node.as_str().and_then(classify::why_no_map));
            }
        }
        true
    }

    /// Whether a document that is no manifest is values of the operator's chart, or another tool's with such in it.
    fn chart_values(&mut self, node: &Node, faults: &[Fault], class: &Class, position: Position<'_>) -> bool {
        let (context, origin) = (position.context, Origin::new(self.sources.clone(), node.clone()));
        let may_be_left = match class {
            Class::Foreign => Some(Category::Foreign),
            _ => (position.in_folder && context.is_chart_values()).then_some(Category::Unread),
        };
        let (chart, is_file) = (&mut self.loaded.chart, context.file != DATA && !context.in_list);
        (is_file && chart.take_file(&origin, faults, context, may_be_left, self.report))
            || (!unlabelled::has_section(node) && chart.take_inside(&origin, faults, context, self.report))
    }

    /// A list, or a `List` object with its items under `key`.
    fn list(&mut self, mut node: Node, key: Option<&str>, faults: Vec<Fault>, position: Position<'_>) -> bool {
        let prefix: Path = key.into_iter().map(Step::from).collect();
        let is_in_item =
            |fault: &Fault| fault.path.steps().strip_prefix(prefix.steps()).is_some_and(|rest| !rest.is_empty());
        let (mut in_items, own): (Vec<Fault>, Vec<Fault>) = faults.into_iter().rev().partition(is_in_item);
        if key.is_some_and(|key| node.get(key).and_then(Node::as_list).is_none()) {
            self.unread(node.span.line, "this List has no list of `items`");
        }
        let context = Context { in_list: true, ..position.context };
        // The items are moved out one by one, so that each tree is freed when its document is made.
        let list = match key {
            Some(key) => node.get_mut(key).map(std::mem::take).unwrap_or_default(),
            None => std::mem::take(&mut node),
        };
        let mut items = if let Data::List(items) = list.data { items } else { Arc::default() };
        let has_foreign_keys = key.is_none() && items.iter().any(unlabelled::has_foreign_keys);
        let position = Position { list: key.map(|_| &node), context, ..position };
        let (mut used, earlier) = (key.is_some(), self.ours);
        let ambiguous = self.loaded.ambiguous.len();
        for (index, item) in Arc::make_mut(&mut items).iter_mut().enumerate() {
            used |= self.part(std::mem::take(item), &prefix.join(index), &mut in_items, position);
        }
        // The other items show whose list this is.
        if !used && has_foreign_keys {
            self.loaded.ambiguous.truncate(ambiguous);
        }
        self.note_lost_keys(&own, key.is_some());
        let hides_ours = own.iter().any(is_duplicate_key) && resemblance::text_is_like_ours(position.context.text);
        if self.ours > earlier || hides_ours {
            own.into_iter().for_each(|fault| self.report.push(fault.diagnostic));
        }
        used
    }

    fn inventory(&mut self, node: &Node, faults: Vec<Fault>, position: Position<'_>) -> bool {
        self.note_lost_keys(&faults, true);
        for Fault { path, mut diagnostic, .. } in faults.into_iter().filter(|fault| !fault.only_for_kubectl) {
            diagnostic.path = Some(secret::shown_path(&merge::section_path(&path)).to_string());
            self.report.push(diagnostic);
        }
        if !self.loaded.merged.add(node, position.context.file == DATA) {
            let (category, reason) = unlabelled::why_passed_over(node, position.context);
            self.skipped.push((node.span.line, category, reason));
            return false;
        }
        self.ours += 1;
        // These are errors too, unless `checks` has switched `unknown-key` off.
        let sections = merge::kapitan_sections(node).map_or(node, |entry| &entry.value);
        for entry in sections.pairs() {
            let is_known = is_inventory_key(&entry.key) || entry.key.starts_with("x-");
            if !is_known && unlabelled::holds_objects_or_settings(entry) {
                self.unread(entry.key_span.line, format!("an inventory has no key {}", quoted(&entry.key)));
            }
        }
        true
    }

    fn manifest(&mut self, node: &Node, faults: Vec<Fault>, position: Position<'_>) {
        let mut value = node.to_value();
        if let Some(list) = position.list {
            classify::inherit_kind(&mut value, list);
        }
        let mut document = Document::new(value, Origin::new(self.sources.clone(), node.clone()), Provenance::Manifest);
        if document.calico_kind().is_some() {
            self.ours += 1;
        } else if self.loaded.chart.take_inside(&document.origin, &faults, position.context, self.report) {
            document.role = Role::HoldsSettings;
        } else if let Some(reason) = resemblance::why_manifest_may_be_ours(&document) {
            self.unread(node.span.line, reason);
        }
        // Without a `---` between two manifests the second takes the place of the first, which may have been ours.
        let hides_ours =
            faults.iter().any(|fault| is_duplicate_key(fault) && fault.path.last_key() == Some("apiVersion"))
                && resemblance::text_is_like_ours(position.context.text);
        self.note_lost_keys(&faults, hides_ours);
        // Other people's charts repeat keys often enough, and those objects are not ours to judge.
        let is_judged = document.has_built_in_checks();
        if is_judged || hides_ours {
            for Fault { path, mut diagnostic, .. } in faults {
                // kubectl sends what is left of a tagged text. A tag on a list or a map was meant to change it.
                let tagged = node.at(path.steps());
                if diagnostic.code == input::YAML_TAG.code && tagged.is_some_and(|node| node.as_str().is_some()) {
                    diagnostic.severity = Severity::Warning;
                }
                diagnostic.path = Some(secret::shown_path(&path).to_string());
                diagnostic.resource = Some(document.resource());
                self.report.push(diagnostic);
            }
        }
        match (self.purpose, position.in_folder, is_judged) {
            (Purpose::Check, true, true) => {
                document.role = Role::InRepository;
                unfinished::tolerate_placeholders(&document, &mut self.loaded.passed_over, self.report);
            }
            // Workloads and Services are only looked up, so their placeholders need no note.
            (Purpose::Check, true, false) => self.report.tolerate_placeholders(&document),
            _ => {}
        }
        document.origin.pack();
        self.loaded.manifests.push(document);
    }

    /// A repeated key at the top of a document takes the place of a whole section or object.
    fn note_lost_keys(&mut self, faults: &[Fault], matters: bool) {
        if let Some(fault) = faults.iter().find(|fault| matters && is_duplicate_key(fault)) {
            self.unread(fault.diagnostic.line.unwrap_or_default(), fault.diagnostic.message.clone());
        }
    }
}

/// Whether it is a repeated key at the top of its part.
fn is_duplicate_key(fault: &Fault) -> bool {
    fault.diagnostic.code == input::DUPLICATE_KEY.code && fault.path.steps().len() == 1
}

/// The faults inside the part at `at`, in order and with paths that start there. Those of earlier parts are dropped.
fn take_faults(faults: &mut Vec<Fault>, at: &Path) -> Vec<Fault> {
    let at: &[Step] = at.steps();
    let mut taken = Vec::new();
    while let Some(fault) = faults.pop_if(|fault| fault.path.steps() < at || fault.path.steps().starts_with(at)) {
        if let Some(inner) = fault.path.steps().strip_prefix(at) {
            taken.push(Fault { path: inner.iter().cloned().collect(), ..fault });
        }
    }
    taken
}
