//! Says which files and documents have no part in a result, so that nothing is left out in silence.

use std::collections::HashSet;

use calicogen::load::{Category, PassedOver, PassedOverLog};
use calicogen::wording::{counted, listed};
use calicogen::{Checked, Document};
use clap::ValueEnum;
use serde_json::{Value, json};

use crate::terminal;

/// How many the summary names.
const MOST_NAMED: usize = 5;

/// How much is said, on standard error.
#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Detail {
    /// A count, and the first few
    Summary,
    /// Each file and document, with the reason
    List,
    /// The same as one line of JSON
    Json,
}

/// Is made with the inputs, and reports once they are loaded.
pub(crate) struct Reporter {
    pub(crate) log: PassedOverLog,
    pub(crate) detail: Detail,
    /// A stream from Helm or kustomize is mostly other kinds, so a summary names those only for folders.
    pub(crate) reads_folder: bool,
}

/// What one run passed over.
pub(crate) struct Omitted<'a> {
    reporter: &'a Reporter,
    checked: &'a Checked,
    manifests: Vec<&'a Document>,
}

impl Reporter {
    /// For a command that uses what `render` writes.
    pub(crate) fn of<'a>(&'a self, checked: &'a Checked) -> Omitted<'a> {
        self.of_kinds(checked, checked.other_kinds())
    }

    /// For a command that has no use for these `manifests`.
    pub(crate) fn of_kinds<'a>(
        &'a self,
        checked: &'a Checked,
        manifests: impl Iterator<Item = &'a Document>,
    ) -> Omitted<'a> {
        Omitted { reporter: self, checked, manifests: manifests.collect() }
    }
}

fn note_cut_off(entries: &[impl ToString]) {
    if !entries.is_empty() {
        let heading = format!("read {} that may be cut off", counted(entries.len(), "file"));
        terminal::note_with_items(heading, entries.iter().map(ToString::to_string));
    }
}

impl Omitted<'_> {
    /// Writes the note.
    pub(crate) fn show(&self) {
        match self.reporter.detail {
            Detail::Summary => self.summarise(),
            Detail::List => {
                let (cut_off, all): (Vec<_>, Vec<_>) = self.all().into_iter().partition(|entry| entry.may_be_cut_off);
                note_cut_off(&cut_off);
                if !all.is_empty() {
                    terminal::note_with_items("passed over", all);
                }
            }
            Detail::Json => terminal::note_json(&json!({ "passed_over": self.all() })),
        }
    }

    /// Adds the field `passed_over` to a result, unless it would be empty.
    pub(crate) fn added_to(&self, mut result: Value) -> Value {
        let mut all = self.all();
        all.retain(|entry| entry.category != Category::NotAnInput || self.reporter.detail != Detail::Summary);
        if !all.is_empty() {
            result["passed_over"] = json!(all);
        }
        result
    }

    fn all(&self) -> Vec<PassedOver> {
        let mut all: Vec<PassedOver> = self.reporter.log.entries().iter().cloned().chain(self.other_kinds()).collect();
        all.sort_by_key(|entry| entry.category);
        all
    }

    /// Without those that the log has for a graver reason.
    fn other_kinds(&self) -> impl Iterator<Item = PassedOver> {
        let logged: HashSet<_> = self.reporter.log.entries().iter().map(|entry| (&entry.file, entry.line)).collect();
        let manifests = self.manifests.iter().map(|document| PassedOver::manifest(document));
        manifests.filter(move |entry| !logged.contains(&(&entry.file, entry.line)))
    }

    fn summarise(&self) {
        let errors = self.checked.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
        let has_error: HashSet<&str> = errors.filter_map(|diagnostic| diagnostic.file.as_deref()).collect();
        let is_news = |entry: &&PassedOver| match entry.category {
            Category::Unread => !has_error.contains(entry.file.as_str()),
            category => category != Category::NotAnInput,
        };
        let (cut_off, entries): (Vec<&PassedOver>, Vec<&PassedOver>) =
            self.reporter.log.entries().iter().filter(is_news).partition(|entry| entry.may_be_cut_off);
        note_cut_off(&cut_off);
        let files = entries.iter().filter(|entry| entry.line.is_none()).count();
        let documents = entries.len() - files;
        // Finding the place of each manifest takes time, and is only needed to tell it from a logged document.
        let manifests = if documents == 0 { self.manifests.len() } else { self.other_kinds().count() };
        let parts = [
            (manifests > 0).then(|| format!("{} of other kinds", counted(manifests, "manifest"))),
            (files > 0).then(|| counted(files, "file")),
            (documents > 0).then(|| counted(documents, "document")),
        ];
        let counts = listed(parts.into_iter().flatten(), "and");
        if counts.is_empty() {
            return;
        }
        let to_name = entries.len() + if self.reporter.reads_folder { manifests } else { 0 };
        let named = entries.into_iter().cloned().chain(self.other_kinds()).take(to_name.min(MOST_NAMED));
        let rest = (to_name > MOST_NAMED)
            .then(|| format!("and {} more; `--passed-over list` names all", to_name - MOST_NAMED));
        terminal::note_with_items(
            format_args!("passed over {counts}"),
            named.map(|entry| entry.to_string()).chain(rest),
        );
    }
}
