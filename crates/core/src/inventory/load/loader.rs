//! Decides what becomes of each input as a whole: it may be a template, a patch, empty, broken or too large.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::chart::{self, Collector};
use super::classify::{self, Class};
use super::documents::{Loaded, Position, Sorter};
use super::emptiness::{cut_off, emptiness};
use super::passed_over::{Category, DATA, PassedOver};
use super::purpose::Purpose;
use super::resemblance;
use super::unfinished::{self, ChartsAndPatches};
use super::unlabelled::Context;
use crate::codes::input;
use crate::text::node::Node;
use crate::text::report::Report;
use crate::text::source::Source;
use crate::text::yaml::{Parsed, Size, Tree};

pub(super) struct Loader<'a> {
    pub(super) sorter: Sorter<'a>,
    codes: &'a [&'static str],
    unfinished: ChartsAndPatches,
    /// The size of all the files that were of use.
    size: Size,
}

impl<'a> Loader<'a> {
    pub(super) fn new(
        sources: Arc<[Source]>,
        codes: &'a [&'static str],
        purpose: Purpose,
        report: &'a mut Report,
    ) -> Self {
        let loaded = Loaded { chart: Collector { purpose, ..Collector::default() }, ..Loaded::default() };
        let unfinished = ChartsAndPatches::among(&sources);
        let sorter = Sorter { sources, purpose, report, loaded, ours: 0, skipped: Vec::new() };
        Self { sorter, codes, unfinished, size: Size::default() }
    }

    /// Takes in data from a door.
    pub(super) fn data(&mut self, root: Node) {
        let context = Context { may_hold_values: true, ..Context::new(DATA, "", self.codes) };
        let used =
            self.sorter.tree(Tree { root, faults: Vec::new() }, Position { list: None, context, in_folder: false });
        self.sorter.end_input(DATA, used);
    }

    /// Takes in the documents of the source at `index`. It breaks off once the files together are past a limit.
    pub(super) fn text(&mut self, index: u32, source: &Source, parsed: Parsed, in_folder: bool) -> ControlFlow<()> {
        let sorter = &mut self.sorter;
        let may_hold_values = sorter.purpose != Purpose::Write && chart::may_hold_values(source.text());
        let mut context = Context { may_hold_values, ..Context::new(source.name(), source.text(), self.codes) };
        if let Some(entry) = in_folder.then(|| self.unfinished.reason_to_skip(source, sorter.purpose)).flatten() {
            if source.text().contains("{{") {
                sorter.loaded.chart.take_template(&sorter.sources, index, context);
            }
            sorter.loaded.passed_over.push(entry);
            sorter.loaded.unused_files += 1;
            return ControlFlow::Continue(());
        }
        let (Parsed { mut trees, error, size }, earlier) = (parsed, self.size);
        if error.as_ref().is_some_and(|error| error.code == input::LIMIT_EXCEEDED.code) {
            // Nothing can be rendered from this file, so its first documents need not fill the memory.
            trees.clear();
        } else if let Err(refusal) = self.size.add(size) {
            sorter.report.push(refusal.in_file(source.name()));
            return ControlFlow::Break(());
        }
        let template =
            error.as_ref().filter(|_| in_folder).and_then(|error| unfinished::template(source, error, sorter.purpose));
        if template.is_some() {
            // What stands before the first action is read, unless it is only the start of something.
            trees.retain(|tree| tree.root.get("kind").is_some());
            sorter.loaded.chart.take_template(&sorter.sources, index, context);
            context.may_hold_values = false;
        }
        let is_inventory =
            |tree: &Tree| matches!(classify::classify(&tree.root, false, Some(context)), Class::Inventory);
        context.beside_inventory = in_folder && (trees.len() > 1 || error.is_some()) && trees.iter().any(is_inventory);
        let emptiness = emptiness(&trees, source.text(), in_folder).filter(|_| error.is_none());

        let mut used = false;
        for tree in trees {
            used |= sorter.tree(tree, Position { list: None, context, in_folder });
        }
        if let Some(reason) = emptiness {
            sorter.skipped = vec![(0, Category::Unread, reason.to_owned())];
        } else if sorter.ours > 0 {
            sorter.loaded.passed_over.extend(cut_off(source));
        }
        if let Some(entry) = template {
            let line = error.and_then(|error| error.line).filter(|_| used);
            sorter.loaded.passed_over.push(PassedOver { line, ..entry });
        } else if let Some(error) = error {
            // The file is recorded as unread even if there is an error too, because `checks` may switch that error off.
            sorter.unread(error.line.unwrap_or_default(), format!("it cannot be parsed: {}", error.message));
            if !in_folder
                || context.beside_inventory
                || context.is_broken_settings_file()
                || error.code == input::LIMIT_EXCEEDED.code
                || resemblance::text_is_like_ours(source.text())
            {
                used = true;
                sorter.report.push(*error);
            }
        }
        if sorter.purpose == Purpose::Check && sorter.ours == 0 {
            sorter.loaded.passed_over.extend(unfinished::embedded_manifest(source));
        }
        sorter.loaded.unused_files += usize::from(in_folder && !used);
        sorter.end_input(source.name(), used);
        if !used {
            self.size = earlier;
        }
        ControlFlow::Continue(())
    }
}
