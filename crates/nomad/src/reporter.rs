//! Collects the diagnostics of a spec, before they are placed in the user's file.

use calicogen_core::{Diagnostic, Origin, Path, Rule, Step};

/// The findings of one pass, each with the keys that lead to it.
#[derive(Debug, Default)]
pub(crate) struct Reporter(Vec<(Path, Diagnostic)>);

impl Reporter {
    pub(crate) fn add(&mut self, rule: &Rule, at: &[&str], message: impl Into<String>, help: impl Into<String>) {
        let diagnostic = (at.iter().copied().map(Step::from).collect(), Diagnostic::new(rule, message).help(help));
        // A host's error is found once for each of its networks.
        if !self.0.contains(&diagnostic) {
            self.0.push(diagnostic);
        }
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.0.iter().any(|(_, diagnostic)| diagnostic.is_error())
    }

    /// The findings in the order of the file.
    pub(crate) fn into_diagnostics(self, origin: &Origin) -> Vec<Diagnostic> {
        let mut placed: Vec<_> =
            self.0.into_iter().map(|(path, diagnostic)| diagnostic.at(origin.place(&path))).collect();
        placed.sort_by_key(|diagnostic| (diagnostic.line, diagnostic.column));
        placed
    }
}
