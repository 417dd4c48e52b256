//! Reads all inputs of a run into one [`Project`].

mod ambiguous;
mod classify;
mod loader;
mod merge;
mod passed_over;
mod resemblance;
mod settings;
mod stray;

use std::sync::Arc;

pub use passed_over::{Category, PassedOver, PassedOverLog};
pub use settings::{Overrides, SETTING_KEYS};

use crate::calico::project::Project;
use crate::codes::{Rule, inventory};
use crate::inventory::render::{self, Defaults};
use crate::text::diagnostic::Diagnostic;
use crate::text::node::Node;
use crate::text::report::Report;
use crate::text::source::Source;
use loader::{Loaded, Loader};

/// The inputs of one run, in order. Nothing is parsed until [`Inputs::load`].
#[derive(Debug, Default)]
pub struct Inputs {
    sources: Vec<Source>,
    items: Vec<Item>,
    /// What is passed over before any parsing.
    passed_over: Vec<PassedOver>,
    log: PassedOverLog,
}

#[derive(Debug)]
enum Item {
    Text {
        source: u32,
        in_folder: bool,
    },
    Data(Node),
    Unreadable(Box<Diagnostic>),
    /// A file in a folder that cannot be decoded and shows no sign of Calico.
    Undecodable,
}

impl Inputs {
    /// Adds a file that the user named, or a stream. All of it must be inventories and manifests.
    pub fn add_file(&mut self, name: &str, bytes: Vec<u8>) {
        self.add_text(name, bytes, false);
    }

    /// Adds a file that was found inside a folder. It is passed over if it holds nothing of ours.
    pub fn add_found_file(&mut self, name: &str, bytes: Vec<u8>) {
        self.add_text(name, bytes, true);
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

    /// The log that will tell, once the inputs are loaded, what was passed over.
    pub fn passed_over(&self) -> PassedOverLog {
        self.log.clone()
    }

    /// Whether nothing has been added.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    fn add_text(&mut self, name: &str, bytes: Vec<u8>, in_folder: bool) {
        // Somebody else's file in a folder may well have a comment in Latin-1.
        let may_pass_over = in_folder
            && str::from_utf8(&bytes).is_err()
            && !resemblance::text_is_like_ours(&String::from_utf8_lossy(&bytes).replace('\0', ""));
        let item = match Source::decode(name, bytes) {
            Ok(text) => {
                self.sources.push(text);
                Item::Text { source: u32::try_from(self.sources.len() - 1).unwrap_or(u32::MAX), in_folder }
            }
            Err(refusal) => {
                self.pass_over(PassedOver::file(name, Category::Unread, refusal.message.clone()));
                if may_pass_over { Item::Undecodable } else { Item::Unreadable(refusal) }
            }
        };
        self.items.push(item);
    }

    /// Reads every input, merges the inventories and renders them. `rules` are those that `checks:` may name.
    pub fn load(self, overrides: &Overrides, rules: &[&Rule], report: &mut Report) -> Project {
        let was_given_input = !self.items.is_empty();
        let earlier = report.count();
        let sources: Arc<[Source]> = self.sources.into();
        let codes: Vec<&str> = rules.iter().map(|rule| rule.code).collect();
        let mut loader = Loader::new(sources.clone(), &codes, report);
        let mut undecodable = 0;
        for item in self.items {
            match item {
                Item::Text { source, in_folder } => loader.text(source, in_folder),
                Item::Data(node) => loader.data(node),
                Item::Unreadable(refusal) => loader.refusal(*refusal),
                Item::Undecodable => undecodable += 1,
            }
        }
        let Loaded { merged, mut manifests, mut passed_over, ambiguous, unused_files, found_any } = loader.finish();
        passed_over.extend(self.passed_over);

        let inventory = merged.origin(&sources);
        let settings = settings::read(inventory.as_ref(), overrides, rules, report);
        let parameters = merged.parameters(&sources);
        let namespace = inventory.as_ref().map(|inventory| settings::namespace(inventory, parameters.as_ref(), report));
        let defaults = Defaults {
            version: settings.version_or_newest(),
            namespace: namespace.as_deref().unwrap_or_default(),
            implies_installation: merged.is_kapitan(),
        };
        let mut documents = Vec::new();
        if let Some(inventory) = &inventory {
            documents = render::render(inventory, defaults, report);
        } else if !found_any && was_given_input && report.count() == earlier {
            let mut diagnostic = Diagnostic::new(&inventory::NO_INPUT, "the input holds no inventory and no manifest");
            if merged.has_parameters() {
                diagnostic =
                    diagnostic.help("in Kapitan's form the sections stand under `parameters.generators.calico`");
            }
            report.push(if let [only] = &*sources { diagnostic.in_file(only.name()) } else { diagnostic });
        }
        let outcome = ambiguous::Outcome {
            sources: &sources,
            has_name: settings.name.is_some(),
            inventory: inventory.as_ref().map(|inventory| (inventory, defaults)),
        };
        ambiguous::report(&ambiguous, &outcome, &mut passed_over, report);
        self.log.record(passed_over);
        documents.append(&mut manifests);
        Project { documents, settings, inventory, files_passed_over: unused_files + undecodable }
    }
}
