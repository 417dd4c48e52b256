//! Collects a plan's diagnostics, each placed in the user's input where it has a place there.

use calicogen_core::{Diagnostic, Document, Origin, Path, Rule, Settings};

use crate::rules::{adjusted, guard_name};

/// How many nodes, kinds or namespaces a message names.
pub(super) const MAX_NAMED: usize = 6;

/// What a diagnostic is about: a field of the input, or an object that only the cluster has.
#[derive(Debug, Clone)]
pub(crate) enum Subject<'a> {
    Input(&'a Document, Path),
    Resource(String),
    /// A node's name, and what the input has for it.
    Node(String, Origin),
}

impl Subject<'_> {
    /// A field below this one.
    pub(crate) fn field(&self, keys: &str) -> Self {
        match self {
            Self::Input(document, path) => Self::Input(document, path.concat(Path::parse(keys).steps())),
            resource => resource.clone(),
        }
    }

    /// An item of this list.
    pub(crate) fn item(&self, index: usize) -> Self {
        match self {
            Self::Input(document, path) => Self::Input(document, path.join(index)),
            resource => resource.clone(),
        }
    }
}

pub(crate) struct Reporter<'a> {
    settings: &'a Settings,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl<'a> Reporter<'a> {
    pub(crate) fn new(settings: &'a Settings) -> Self {
        Self { settings, diagnostics: Vec::new() }
    }

    /// Reports a diagnostic, with the inventory's `checks` applied.
    pub(crate) fn add(&mut self, rule: &Rule, subject: &Subject<'_>, message: String, help: impl Into<String>) {
        let mut diagnostic = Diagnostic::new(rule, message).help(help);
        match subject {
            Subject::Input(document, path) => {
                diagnostic = diagnostic.at(document.place(path));
                diagnostic.resource = Some(document.resource());
                diagnostic.excerpt = diagnostic.excerpt.filter(|_| !document.is_secret());
            }
            Subject::Node(name, origin) => {
                diagnostic = diagnostic.at(origin.place(&Path::root()));
                diagnostic.resource = Some(format!("Node/{name}"));
            }
            Subject::Resource(title) => diagnostic.resource = Some(title.clone()),
        }
        self.diagnostics.extend(adjusted(diagnostic, self.settings));
    }

    /// Reports a guard unless it is lifted. `instead` says how to leave the cluster as it is.
    pub(crate) fn guard(&mut self, rule: &Rule, subject: &Subject<'_>, message: String, instead: &str) {
        if !self.is_lifted(rule) {
            let name = guard_name(rule).unwrap_or_default();
            let help = format!("{instead}; or go ahead with `allow: [{name}]` or --allow {name}");
            self.add(rule, subject, message, help);
        }
    }

    pub(crate) fn has_said(&self, message: &str) -> bool {
        self.diagnostics.iter().any(|known| known.message == message)
    }

    pub(crate) fn is_lifted(&self, rule: &Rule) -> bool {
        self.settings.allow.iter().any(|name| guard_name(rule) == Some(name))
    }
}
