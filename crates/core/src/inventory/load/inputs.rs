//! Collects the inputs of a run, and takes them through parsing, merging and rendering.

use std::sync::Arc;

use super::data_file::{DataFile, DataOwner};
use super::documents::Loaded;
use super::loader::Loader;
use super::passed_over::{Category, PassedOver, PassedOverLog};
use super::purpose::Purpose;
use super::settings::{self, Overrides};
use super::skim::{Skimmed, Skimmer};
use super::{ambiguous, chart, installed, manifest_install, parallel, resemblance};
use crate::calico::node::NodeEntries;
use crate::calico::project::Project;
use crate::codes::{Rule, inventory};
use crate::inventory::render::{self, Defaults};
use crate::text::diagnostic::Diagnostic;
use crate::text::node::Node;
use crate::text::report::Report;
use crate::text::source::Source;
use crate::text::yaml::Parsed;

/// From this many bytes on, a file in a folder is searched for a key of ours before it is parsed.
const LARGE_FILE: usize = 256 * 1024;

/// Below this many bytes in all, starting threads costs more than they save.
const WORTH_THREADS: usize = 128 * 1024;

/// The inputs of one run, in order. Nothing is parsed until [`Inputs::load`].
#[derive(Debug, Default)]
pub struct Inputs {
    sources: Vec<Source>,
    items: Vec<Item>,
    /// What is passed over before any parsing.
    passed_over: Vec<PassedOver>,
    data_files: Vec<DataFile>,
    /// The texts of credentials that references have put into the data.
    pub(crate) secrets: Vec<String>,
    log: PassedOverLog,
    purpose: Purpose,
    /// It is there if files may be passed over without being parsed.
    skimmer: Option<Skimmer>,
}

#[derive(Debug)]
enum Item {
    /// The next of the sources.
    Text {
        in_folder: bool,
    },
    Data(Node),
    Unreadable(Box<Diagnostic>),
    /// A file in a folder that shows no sign of Calico, and is large or cannot be decoded.
    NotOurs,
}

impl Inputs {
    /// No inputs yet, to be read for `purpose`.
    pub fn read_for(purpose: Purpose) -> Self {
        Self { purpose, ..Self::default() }
    }

    /// Lets a large folder's files go unparsed if their words and keys show that no built-in check needs them.
    #[must_use]
    pub fn skimming(self) -> Self {
        Self { skimmer: Some(Skimmer::default()), ..self }
    }

    /// Adds a file that the user named, or a stream. All of it must be inventories and manifests.
    pub fn add_file(&mut self, name: &str, bytes: Vec<u8>) {
        self.add_text(name, bytes, false);
    }

    /// Adds a file that was found inside a folder. It is passed over if it holds nothing of ours.
    pub fn add_found_file(&mut self, name: &str, bytes: Vec<u8>) {
        match &mut self.skimmer {
            Some(skimmer) => skimmer.take(name, bytes).into_iter().for_each(|skimmed| self.add_skimmed(skimmed)),
            None => self.add_text(name, bytes, true),
        }
    }

    fn add_skimmed(&mut self, skimmed: Skimmed) {
        match skimmed {
            Skimmed::Needed(name, bytes) => self.add_text(&name, bytes, true),
            Skimmed::Skipped(entry) => {
                self.pass_over(entry);
                self.items.push(Item::NotOurs);
            }
        }
    }

    /// Adds data from a door: an inventory, a manifest, or a list of them.
    pub fn add_data(&mut self, data: Node) {
        self.items.push(Item::Data(data));
    }

    /// Adds an input that was refused before it could be read.
    pub fn add_refusal(&mut self, refusal: Diagnostic) {
        self.items.push(Item::Unreadable(Box::new(refusal)));
    }

    /// Records a file or folder that is not read at all.
    pub fn pass_over(&mut self, entry: PassedOver) {
        self.passed_over.push(entry);
    }

    /// Starts with the data files that the spans of a door's data name.
    #[doc(hidden)]
    pub fn over(data_files: Vec<Source>) -> Self {
        Self { sources: data_files, ..Self::default() }
    }

    /// Puts `first`, which may be [`Inputs::over`] data files, before these inputs.
    #[doc(hidden)]
    pub fn start_with(&mut self, first: Self) {
        self.sources.splice(..0, first.sources);
        self.items.splice(..0, first.items);
        self.passed_over.extend(first.passed_over);
        self.data_files.extend(first.data_files);
        self.secrets.extend(first.secrets);
    }

    /// Keeps only the passed-over entries for which `is_new` is true.
    #[doc(hidden)]
    pub fn retain_passed_over(&mut self, is_new: impl FnMut(&PassedOver) -> bool) {
        self.passed_over.retain(is_new);
    }

    /// Takes out the Hiera data and Ansible variables, to be checked alone. Otherwise they are passed over.
    #[doc(hidden)]
    pub fn take_data_files(&mut self) -> Vec<DataFile> {
        std::mem::take(&mut self.data_files)
    }

    /// The log that will tell, once the inputs are loaded, what was passed over.
    pub fn passed_over(&self) -> PassedOverLog {
        self.log.clone()
    }

    /// Whether nothing has been added.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty() && self.data_files.is_empty()
    }

    fn add_text(&mut self, name: &str, bytes: Vec<u8>, in_folder: bool) {
        let (source, refusal) = Source::decode_lossy(name.to_owned(), &bytes);
        let text = source.text();
        let item = if let Some(refusal) = refusal {
            self.pass_over(PassedOver::file(name, Category::Unread, refusal.message.clone()));
            // Somebody else's file in a folder may well have a comment in Latin-1.
            let is_not_ours = in_folder
                && text.contains(char::REPLACEMENT_CHARACTER)
                && !resemblance::text_is_like_ours(&text.replace('\0', ""));
            if is_not_ours { Item::NotOurs } else { Item::Unreadable(refusal) }
        } else if let Some(owner) = DataFile::owner_of(&source, in_folder) {
            match owner {
                DataOwner::Ours(door) => return self.data_files.push(DataFile { source, door, in_folder }),
                DataOwner::Others(entry) => self.pass_over(entry),
            }
            Item::NotOurs
        } else if in_folder && text.len() >= LARGE_FILE && resemblance::has_only_foreign_keys(text) {
            self.pass_over(PassedOver::file(name, Category::Foreign, "it has no key of an inventory or a manifest"));
            Item::NotOurs
        } else {
            self.sources.push(source);
            Item::Text { in_folder }
        };
        self.items.push(item);
    }

    /// Reads every input, merges the inventories and renders them. `rules` are those that `checks:` may name.
    pub fn load(mut self, overrides: &Overrides, rules: &[&Rule], report: &mut Report) -> Project {
        for (entry, error) in self.take_data_files().iter().map(DataFile::passed_over) {
            self.pass_over(entry);
            self.items.push(error.map_or(Item::NotOurs, |error| Item::Unreadable(error.into())));
        }
        let held_back = self.skimmer.take().map(|skimmer| skimmer.finish(&self.sources));
        held_back.into_iter().flatten().for_each(|skimmed| self.add_skimmed(skimmed));
        let was_given_input = !self.items.is_empty();
        let earlier = report.count();
        report.secrets.append(&mut self.secrets);
        let sources: Arc<[Source]> = self.sources.into();
        let codes: Vec<&str> = rules.iter().map(|rule| rule.code).collect();
        let mut loader = Loader::new(sources.clone(), &codes, self.purpose, report);
        let not_ours = self.items.iter().filter(|item| matches!(item, Item::NotOurs)).count();
        let is_all_found = self.items.iter().all(|item| matches!(item, Item::Text { in_folder: true } | Item::NotOurs));
        read(self.items, &sources, &mut loader);
        let Loaded { merged, mut manifests, chart, mut passed_over, ambiguous, unused_files, found_any } =
            loader.sorter.loaded;
        passed_over.extend(self.passed_over.into_iter().chain(chart.passed_over));
        // "The input holds nothing" is only an error if nothing else explains it: a finding, or for `validate` a note
        // on how to check a template, or a folder of other tools' files.
        let explains_emptiness =
            |entry: &PassedOver| entry.advice.is_some() || (is_all_found && entry.category == Category::Foreign);
        let found_any = found_any
            || report.count() > earlier
            || (self.purpose == Purpose::Check && passed_over.iter().any(explains_emptiness));

        let (is_kapitan, has_parameters) = (merged.is_kapitan, merged.has_parameters);
        let (mut inventory, parameters) = merged.into_origins(&sources);
        // Beside an inventory, a chart's version would make a check differ from a rendering.
        let installed = installed::version(&chart.values, &manifests, self.purpose)
            .filter(|_| inventory.is_none() && overrides.version.is_none());
        let is_version_named = installed.is_none();
        let settings = settings::read(inventory.as_ref(), overrides, installed, rules, report);
        let namespace = inventory.as_ref().map(|inventory| settings::namespace(inventory, parameters.as_ref(), report));
        // Rendering frees each entry's tree, unless something else still holds it.
        drop(parameters);
        let to_render_again = inventory.clone().filter(|_| !ambiguous.is_empty());
        let defaults = Defaults {
            version: settings.version_or_newest(),
            namespace: namespace.as_deref().unwrap_or_default(),
            implies_installation: is_kapitan,
        };
        let mut documents = Vec::new();
        if let Some(inventory) = &mut inventory {
            documents = render::render(inventory, defaults, report);
        } else if !found_any && was_given_input {
            let mut diagnostic = Diagnostic::new(&inventory::NO_INPUT, "the input holds no inventory and no manifest");
            if has_parameters {
                diagnostic =
                    diagnostic.help("in Kapitan's form the sections stand under `parameters.generators.calico`");
            }
            report.push(if let [only] = &*sources { diagnostic.in_file(only.name()) } else { diagnostic });
        }
        let without_them = ambiguous::WithoutThem {
            sources: &sources,
            has_name: settings.name.is_some(),
            inventory: to_render_again.as_ref().map(|inventory| (inventory, defaults)),
        };
        ambiguous::report(&ambiguous, &without_them, &mut passed_over, report);
        documents.append(&mut manifests);
        let version_for =
            |own| settings.version.filter(|_| is_version_named).or(own).unwrap_or_else(|| settings.version_or_newest());
        chart::add_resources(chart.values, self.purpose, version_for, &mut documents, &mut passed_over, report);
        if self.purpose == Purpose::Import {
            manifest_install::import(&mut documents, &settings.cluster, &mut passed_over);
        }
        self.log.record(passed_over);
        let project = Project { documents, settings, inventory, files_passed_over: unused_files + not_ours };
        NodeEntries::read(&project, report);
        project
    }
}

/// Parses the sources and hands each item to `loader`, in order, until the loader has had all that a run may hold.
fn read(items: Vec<Item>, sources: &[Source], loader: &mut Loader<'_>) {
    let texts: Vec<(u32, &Source)> = (0..).zip(sources).filter(|(_, source)| source.dialect.is_none()).collect();
    let is_much = sources.len() > 1 && sources.iter().map(|source| source.text().len()).sum::<usize>() >= WORTH_THREADS;
    parallel::map_in_order(
        &texts,
        is_much,
        |&(index, source)| (index, source, Parsed::of(source, index)),
        |parsed| {
            for item in items {
                match item {
                    Item::Text { in_folder } => {
                        let Some((index, source, parsed)) = parsed.next() else { return };
                        if loader.text(index, source, parsed, in_folder).is_break() {
                            return;
                        }
                    }
                    Item::Data(node) => loader.data(node),
                    Item::Unreadable(refusal) => loader.sorter.report.push(*refusal),
                    Item::NotOurs => {}
                }
            }
        },
    );
}
