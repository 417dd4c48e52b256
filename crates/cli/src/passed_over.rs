//! Says which files and documents have no part in a result, so that nothing is left out in silence.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use calicogen::Diagnostic;
use calicogen::load::{Advice, Category, PassedOver};
use calicogen::ops::common::Omitted;
use calicogen::wording::{counted, first_few, listed};
use clap::ValueEnum;
use serde_json::json;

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

fn note_cut_off(entries: &[impl ToString]) {
    if !entries.is_empty() {
        let heading = format!("read {} that may be cut off", counted(entries.len(), "file"));
        terminal::note_with_items(heading, entries.iter().map(ToString::to_string));
    }
}

/// A note that names the first few of `count` entries.
fn note_first_few(heading: &str, entries: impl Iterator<Item = impl ToString>, count: usize) {
    let rest = (count > MOST_NAMED).then(|| format!("and {} more; `--passed-over list` names all", count - MOST_NAMED));
    let named = entries.take(count.min(MOST_NAMED)).map(|entry| entry.to_string());
    terminal::note_with_items(format_args!("passed over {heading}"), named.chain(rest));
}

/// Writes the note. The summary leaves out files that one of the `diagnostics` has an error about.
pub(crate) fn show(omitted: &Omitted, diagnostics: &[Diagnostic], detail: Detail) {
    match detail {
        Detail::Summary => summarise(omitted, diagnostics),
        Detail::List => {
            let (cut_off, all): (Vec<_>, Vec<_>) = omitted.all().into_iter().partition(|entry| entry.may_be_cut_off);
            note_cut_off(&cut_off);
            if !all.is_empty() {
                terminal::note_with_items("passed over", all);
            }
        }
        Detail::Json => terminal::note_json(&json!({ "passed_over": omitted.all() })),
    }
}

/// The entries for a result in JSON.
pub(crate) fn entries(omitted: &Omitted, detail: Detail) -> Vec<PassedOver> {
    let mut all = omitted.all();
    all.retain(|entry| entry.category != Category::NotAnInput || detail != Detail::Summary);
    all
}

fn summarise(omitted: &Omitted, diagnostics: &[Diagnostic]) {
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
    let has_error: HashSet<&str> = errors.filter_map(|diagnostic| diagnostic.file.as_deref()).collect();
    let is_worth_a_note = |entry: &&PassedOver| match entry.category {
        Category::Unread => !has_error.contains(entry.file.as_str()),
        category => category != Category::NotAnInput,
    };
    let (unknown, others): (Vec<&PassedOver>, Vec<&PassedOver>) =
        omitted.log.entries().iter().partition(|entry| entry.is_unknown_value);
    if !unknown.is_empty() {
        note_first_few(&counted(unknown.len(), "unknown value"), unknown.iter(), unknown.len());
    }
    let (cut_off, entries): (Vec<&PassedOver>, Vec<&PassedOver>) =
        others.into_iter().filter(is_worth_a_note).partition(|entry| entry.may_be_cut_off);
    note_cut_off(&cut_off);
    let (unfinished, entries): (Vec<&PassedOver>, Vec<&PassedOver>) =
        entries.into_iter().partition(|entry| entry.advice.is_some());
    count_the_rest(omitted, entries);
    advise(unfinished.into_iter().filter_map(|entry| entry.advice.as_ref()));
}

/// One note for each way to check templates, patches or placeholders, with the folders that it is for.
fn advise<'a>(all: impl Iterator<Item = &'a Advice>) {
    let mut by_way: BTreeMap<(&str, &str), Vec<&Advice>> = BTreeMap::new();
    all.for_each(|advice| by_way.entry((advice.noun, &advice.how)).or_default().push(advice));
    let mut groups = Vec::from_iter(by_way);
    // The first of each kind comes before the second of any, so that many charts do not hide a patch.
    let mut earlier: BTreeMap<(bool, &str), usize> = BTreeMap::new();
    groups.sort_by_cached_key(|&((noun, _), ref same)| {
        let is_unrelated = same.iter().all(|advice| advice.is_unrelated);
        (is_unrelated, *earlier.entry((is_unrelated, noun)).and_modify(|count| *count += 1).or_default())
    });
    let (named, rest) = groups.split_at(groups.len().min(MOST_NAMED));
    for ((noun, how), same) in named {
        let folders: BTreeSet<&str> = same.iter().map(|advice| advice.folder.as_str()).collect();
        let (count, them) = (counted(same.len(), noun), if same.len() == 1 { "it" } else { "them" });
        terminal::note(format_args!("passed over {count} in {}; to check {them}, {how}", first_few(folders, 3)));
    }
    if !rest.is_empty() {
        let count: usize = rest.iter().map(|(_, same)| same.len()).sum();
        terminal::note(format_args!("passed over {count} more of the like; `--passed-over list` names all"));
    }
}

fn count_the_rest(omitted: &Omitted, entries: Vec<&PassedOver>) {
    let files = entries.iter().filter(|entry| entry.line.is_none()).count();
    let documents = entries.len() - files;
    // Finding the place of each manifest takes time, and is only needed to tell it from a logged document.
    let manifests = if documents == 0 { omitted.manifests().len() } else { omitted.other_kinds().count() };
    let parts = [
        (manifests > 0).then(|| format!("{} of other kinds", counted(manifests, "manifest"))),
        (files > 0).then(|| counted(files, "file")),
        (documents > 0).then(|| counted(documents, "document")),
    ];
    let counts = listed(parts.into_iter().flatten(), "and");
    if counts.is_empty() {
        return;
    }
    // A stream from Helm or kustomize is mostly other kinds, so those are named only for folders.
    let to_name = entries.len() + if omitted.has_folder { manifests } else { 0 };
    note_first_few(&counts, entries.into_iter().cloned().chain(omitted.other_kinds()), to_name);
}
