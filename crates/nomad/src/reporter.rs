//! Collects the diagnostics of a spec, before they are placed in the user's file.

use calicogen_core::{Diagnostic, Origin, Path, Rule, Step};
use indexmap::IndexMap;

use crate::rules::INVALID_VALUE;

/// The findings of one pass, each with the keys that lead to it.
#[derive(Debug, Default)]
pub(crate) struct Reporter(IndexMap<(Path, String), Diagnostic>);

impl Reporter {
    pub(crate) fn add(&mut self, rule: &Rule, at: &[&str], message: impl Into<String>, help: impl Into<String>) {
        let diagnostic = Diagnostic::new(rule, message).help(help);
        // A host's error is found once for each of its networks.
        self.0.entry((at.iter().copied().map(Step::from).collect(), diagnostic.to_string())).or_insert(diagnostic);
    }

    /// Reports a value that its key cannot have.
    pub(crate) fn invalid(&mut self, at: &[&str], message: impl Into<String>, help: impl Into<String>) {
        self.add(&INVALID_VALUE, at, message, help);
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.0.values().any(Diagnostic::is_error)
    }

    /// The findings in the order of the file.
    pub(crate) fn into_diagnostics(self, origin: &Origin) -> Vec<Diagnostic> {
        let mut placed: Vec<_> =
            self.0.into_iter().map(|((path, _), diagnostic)| diagnostic.at(origin.place(&path))).collect();
        placed.sort_by_key(|diagnostic| (diagnostic.line, diagnostic.column));
        placed
    }
}
