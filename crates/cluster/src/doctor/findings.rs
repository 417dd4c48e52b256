//! Collects what `doctor` finds.

use std::fmt::Display;

use calicogen_core::wording::first_few;
use calicogen_core::{Diagnostic, Rule};

/// How many nodes, pods or addresses a message names.
const MOST_NAMED: usize = 5;

#[derive(Default)]
pub(super) struct Findings {
    pub(super) diagnostics: Vec<Diagnostic>,
    /// What was left out and why, each in words that follow "not checked:".
    pub(super) not_checked: Vec<String>,
}

impl Findings {
    /// `resource` is `Kind/name`, if the finding is about one object.
    pub(super) fn add(
        &mut self,
        rule: &Rule,
        resource: Option<String>,
        message: String,
        help: &str,
    ) -> &mut Diagnostic {
        self.diagnostics.push_mut(Diagnostic { resource, ..Diagnostic::new(rule, message).help(help) })
    }

    pub(super) fn skip(&mut self, what: &str) {
        self.not_checked.push(what.to_owned());
    }
}

/// `a, b, c, d, e and 7 more`.
pub(super) fn some_of<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    first_few(items, MOST_NAMED)
}
