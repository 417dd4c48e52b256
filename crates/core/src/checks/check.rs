//! A check: a function that looks for one rule's findings, and what the engine passes to it.

use crate::calico::document::Document;
use crate::calico::field::Field;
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
    Document(&'static [Kind], fn(&Document, &mut Reporter)),
    Resource(&'static [Kind], fn(&Resource, &mut Reporter)),
    Installation(fn(&Installation, &mut Reporter)),
    Pool(fn(&Installation, &Pool, &mut Reporter)),
    Project(fn(&Project, &mut ProjectReporter)),
}

impl Check {
    /// Looks at each document of these kinds.
    pub(super) const fn document(
        rule: &'static Rule,
        kinds: &'static [Kind],
        check: fn(&Document, &mut Reporter),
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
    pub(super) const fn project(rule: &'static Rule, check: fn(&Project, &mut ProjectReporter)) -> Self {
        Self { rule, scope: Scope::Project(check) }
    }
}

/// Adds one rule's findings about one document to a report.
pub(super) struct Reporter<'r> {
    rule: &'static Rule,
    document: &'r Document,
    report: &'r mut Report,
}

impl Reporter<'_> {
    /// Reports the rule at a field. `at` is a [`Field`], a [`Path`] or a path as text.
    pub(super) fn add(&mut self, at: impl Into<Path>, message: impl Into<String>) -> &mut Finding {
        self.report.raise(self.rule, self.document, at, message)
    }

    /// Reports that `field` and `other` exclude each other, and shows both.
    pub(super) fn clash(&mut self, field: &Field<'_>, other: &Field<'_>) -> &mut Finding {
        let message = format!("`{}` cannot be combined with `{}`", field.name(), other.name());
        self.add(field, message).label_field(other, format!("`{}` is set here", other.name()))
    }
}

/// Adds one rule's findings about any document to a report.
pub(super) struct ProjectReporter<'r> {
    pub(super) rule: &'static Rule,
    pub(super) report: &'r mut Report,
}

impl ProjectReporter<'_> {
    /// Like [`Reporter::add`], at a field of `document`.
    pub(super) fn add(&mut self, document: &Document, at: impl Into<Path>, message: impl Into<String>) -> &mut Finding {
        self.report.raise(self.rule, document, at, message)
    }

    /// The reporter for one document.
    pub(super) fn about<'d>(&'d mut self, document: &'d Document) -> Reporter<'d> {
        Reporter { rule: self.rule, document, report: self.report }
    }
}
