//! Findings as plain data. The same fields reach the terminal, JSON, Ruby and Python.

use std::fmt::{self, Write as _};

use serde::Serialize;

use crate::codes::{Layer, Rule, Severity};
use crate::text::node::Span;
use crate::text::path::Path;
use crate::text::printable;
use crate::text::source::{Excerpt, Source};

/// A place in the user's terms. Data that came through a door has a path alone.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Place {
    /// A manifest's field, or an inventory's key.
    pub path: Path,
    /// The file, as the user named it.
    pub file: Option<String>,
    /// From 1.
    pub line: Option<u32>,
    /// From 1, in characters.
    pub column: Option<u32>,
    /// What stands there.
    pub excerpt: Option<Excerpt>,
}

impl Place {
    /// The place of `span` in its source.
    pub fn of_span(source: Option<&Source>, span: Span) -> Self {
        let Some(source) = source.filter(|_| span.line > 0) else { return Self::default() };
        Self {
            path: Path::root(),
            file: Some(source.name().to_owned()),
            line: Some(span.line),
            column: Some(span.column),
            excerpt: source.excerpt(span),
        }
    }
}

impl fmt::Display for Place {
    /// `file:line`, or the path where there is no file.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{file}:{line}"),
            _ => self.path.fmt(f),
        }
    }
}

/// A second place that takes part in a fault.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Label {
    /// Where it is.
    pub place: Place,
    /// What part it takes.
    pub message: String,
}

impl Serialize for Label {
    /// The fields have the names and the meaning of a [`Diagnostic`]'s.
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Place { path, file, line, column, .. } = &self.place;
        let path = (!path.steps().is_empty()).then(|| path.to_string());
        serde_json::json!({"message": self.message, "path": path, "file": file, "line": line, "column": column})
            .serialize(serializer)
    }
}

/// One finding. Fields that do not apply are `None`, and null in JSON.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Diagnostic {
    /// Whether it stops the run.
    pub severity: Severity,
    /// The rule's code, as `explain`, `checks:` and `--ignore` take it.
    pub code: &'static str,
    /// Who objects.
    pub layer: Layer,
    /// What is wrong and what would happen.
    pub message: String,
    /// The fix.
    pub help: Option<String>,
    /// `Kind/name`, or `Kind/namespace/name`.
    pub resource: Option<String>,
    /// A manifest's field, or an inventory's key.
    pub path: Option<String>,
    /// The file, as the user named it.
    pub file: Option<String>,
    /// From 1.
    pub line: Option<u32>,
    /// From 1, in characters.
    pub column: Option<u32>,
    /// The user's own line, for the terminal.
    #[serde(skip)]
    pub excerpt: Option<Excerpt>,
    /// Other places that take part. JSON has this field only if there are any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<Label>,
}

impl Diagnostic {
    /// A finding of `rule` that has no place yet.
    pub fn new(rule: &Rule, message: impl Into<String>) -> Self {
        Self {
            severity: rule.severity,
            code: rule.code,
            layer: rule.layer,
            message: message.into(),
            help: None,
            resource: None,
            path: None,
            file: None,
            line: None,
            column: None,
            excerpt: None,
            labels: Vec::new(),
        }
    }

    /// Sets the place.
    #[must_use]
    pub fn at(mut self, place: Place) -> Self {
        self.path = (!place.path.steps().is_empty()).then(|| place.path.to_string());
        (self.file, self.line, self.column, self.excerpt) = (place.file, place.line, place.column, place.excerpt);
        self
    }

    /// Sets the file, for a fault that has no line.
    #[must_use]
    pub fn in_file(mut self, name: &str) -> Self {
        self.file = Some(name.to_owned());
        self
    }

    /// Sets the fix.
    #[must_use]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Adds a second place.
    #[must_use]
    pub fn label(mut self, place: Place, message: impl Into<String>) -> Self {
        self.labels.push(Label { place, message: message.into() });
        self
    }

    /// Whether the finding stops the run.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Diagnostic {
    /// One line: place, path, message, fix and code. Puppet's and Ansible's logs show this form.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = match (&self.file, self.line, self.column) {
            (Some(file), Some(line), Some(column)) => format!("{file}:{line}:{column}: "),
            (Some(file), ..) => format!("{file}: "),
            _ => String::new(),
        };
        if let Some(path) = &self.path {
            write!(line, "{path}: ")?;
        }
        line.push_str(&self.message);
        if let Some(help) = &self.help {
            write!(line, "; {help}")?;
        }
        match &self.resource {
            Some(resource) => write!(line, " [{} in {resource}]", self.code)?,
            None => write!(line, " [{}]", self.code)?,
        }
        f.write_str(&printable::lines(&printable::inline(&line)))
    }
}
