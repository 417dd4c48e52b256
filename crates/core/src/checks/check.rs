//! A check: a function that looks for one rule's findings, and what the engine is to show it.

use crate::calico::document::Document;
use crate::calico::kind::Kind;
use crate::calico::operator::Installation;
use crate::calico::project::Project;
use crate::calico::{Pool, Resource};
use crate::codes::Rule;
use crate::text::path::Path;
use crate::text::report::{Finding, Report};

/// Finds what one rule describes. It runs only for the rule's releases.
pub(super) struct Check {
    pub(super) rule: &'static Rule,
    pub(super) scope: Scope,
}

/// What a check looks at, and the function that does.
#[derive(Clone, Copy)]
pub(super) enum Scope {
    Document(&'static [Kind], fn(&Project, &Document, &mut Reporter)),
    Resource(&'static [Kind], fn(&Resource, &mut Reporter)),
    Installation(fn(&Installation, &mut Reporter)),
    Pool(fn(&Installation, &Pool, &mut Reporter)),
    Project(fn(&Project, &mut Reporter)),
}

impl Check {
    /// Looks at each document of these kinds.
    pub(super) const fn document(
        rule: &'static Rule,
        kinds: &'static [Kind],
        check: fn(&Project, &Document, &mut Reporter),
    ) -> Self {
        Self { rule, scope: Scope::Document(kinds, check) }
    }

    /// Looks at each projectcalico.org resource of these kinds, through a view that all such checks share.
    pub(super) const fn resource(
        rule: &'static Rule,
        kinds: &'static [Kind],
        check: fn(&Resource, &mut Reporter),
    ) -> Self {
        Self { rule, scope: Scope::Resource(kinds, check) }
    }

    /// Looks at each Installation, with the operator's defaults.
    pub(super) const fn installation(rule: &'static Rule, check: fn(&Installation, &mut Reporter)) -> Self {
        Self { rule, scope: Scope::Installation(check) }
    }

    /// Looks at each pool that an Installation lists.
    pub(super) const fn pool(rule: &'static Rule, check: fn(&Installation, &Pool, &mut Reporter)) -> Self {
        Self { rule, scope: Scope::Pool(check) }
    }

    /// Looks at all inputs together.
    pub(super) const fn project(rule: &'static Rule, check: fn(&Project, &mut Reporter)) -> Self {
        Self { rule, scope: Scope::Project(check) }
    }
}

/// Adds the findings of one rule to a report.
pub(super) struct Reporter<'r> {
    pub(super) rule: &'static Rule,
    pub(super) report: &'r mut Report,
}

impl Reporter<'_> {
    /// Reports the rule at a field of a document. `at` is a [`crate::Field`], a [`Path`] or a path as text.
    pub(super) fn add(&mut self, document: &Document, at: impl Into<Path>, message: impl Into<String>) -> &mut Finding {
        self.report.raise(self.rule, document, at, message)
    }
}
