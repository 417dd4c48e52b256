//! Collects findings: each fault once, and nothing more about a field that has already failed.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Rule;
use crate::diagnostic::{Diagnostic, Label, Layer, Place, Severity};
use crate::document::Document;
use crate::node::Node;
use crate::origin::Origin;
use crate::path::{Path, Step};
use crate::placeholder;
use crate::rules::input;
use crate::rules::schema::UNKNOWN_FIELD;

/// This error points at a name without finding fault with it, so it must not hide one that does.
const DUPLICATE_RESOURCE: &str = "duplicate-resource";

/// A finding that a check may still add to.
#[derive(Debug)]
pub struct Finding {
    diagnostic: Diagnostic,
    origin: Origin,
    path: Path,
    written: Path,
    /// The written path that a misspelled key was meant to be.
    meant: Option<Path>,
}

impl Finding {
    /// Sets the fix.
    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.diagnostic.help = Some(help.into());
        self
    }

    /// Sets the fix, if one is known.
    pub fn help_if(&mut self, help: Option<impl Into<String>>) -> &mut Self {
        if let Some(help) = help {
            self.help(help);
        }
        self
    }

    /// Gives this finding another severity than its rule's.
    pub fn severity(&mut self, severity: Severity) -> &mut Self {
        self.diagnostic.severity = severity;
        self
    }

    /// Gives this finding another layer than its rule's, for a release in which another part objects first.
    pub fn layer(&mut self, layer: Layer) -> &mut Self {
        self.diagnostic.layer = layer;
        self
    }

    /// Adds a second place that takes part in the fault.
    pub fn label(&mut self, place: Place, message: impl Into<String>) -> &mut Self {
        self.diagnostic.labels.push(Label { place, message: message.into() });
        self
    }

    /// Says which key this misspelled one stands for, so that the other is not reported as missing too.
    pub(crate) fn stands_for(&mut self, key: &str) -> &mut Self {
        let mut meant = self.written.clone();
        meant.pop();
        self.meant = Some(meant.join(key));
        self
    }

    /// Leaves out the user's line, which holds a secret.
    pub(crate) fn without_excerpt(&mut self) -> &mut Self {
        self.diagnostic.excerpt = None;
        self
    }

    /// Where a value was refused because a template is left in it, says that instead of what it fails to be.
    fn blame_template(&mut self) {
        let diagnostic = &mut self.diagnostic;
        if diagnostic.layer == Layer::Input || !diagnostic.is_error() || diagnostic.code == UNKNOWN_FIELD.code {
            return;
        }
        if self.origin.written(&self.path).and_then(Node::as_str).and_then(placeholder::find).is_some() {
            diagnostic.message = placeholder::UNFILLED.to_owned();
            diagnostic.help = Some("fill it in first, and check the result".to_owned());
        }
    }

    /// Points at the key instead of its value.
    pub fn at_key(&mut self) -> &mut Self {
        let place = self.origin.key_place(&self.path);
        let diagnostic = &mut self.diagnostic;
        diagnostic.excerpt = diagnostic.excerpt.take().and(place.excerpt);
        (diagnostic.file, diagnostic.line, diagnostic.column) = (place.file, place.line, place.column);
        self
    }

    /// Points at the bytes `range` of the field's `text`, where the user wrote that text as it is on one line.
    pub fn within(&mut self, text: &str, range: Range<usize>) -> &mut Self {
        let Diagnostic { excerpt: Some(excerpt), column: Some(column), .. } = &mut self.diagnostic else { return self };
        let value = &excerpt.text[excerpt.highlight.start..];
        let quote = usize::from(!value.starts_with(text));
        if value.get(quote..).is_some_and(|value| value.starts_with(text))
            && let (Some(before), Some(_)) = (text.get(..range.start), text.get(range.clone()))
        {
            let start = excerpt.highlight.start + quote;
            excerpt.highlight = start + range.start..start + range.end;
            *column += u32::try_from(quote + before.chars().count()).unwrap_or_default();
        }
        self
    }
}

/// The findings of one run.
#[derive(Debug, Default)]
pub struct Report {
    running: Option<&'static Rule>,
    findings: Vec<Finding>,
    /// By origin and layer, how many findings there were when that layer had had its say.
    settled: FxHashMap<(u64, Layer), usize>,
}

impl Report {
    /// Makes `rule` the one that [`Report::add`] reports.
    pub fn begin(&mut self, rule: &'static Rule) {
        self.running = Some(rule);
    }

    /// Reports the running rule at a field of a document. `at` is a [`crate::Field`], a [`Path`] or a path as text.
    pub fn add(&mut self, document: &Document, at: impl Into<Path>, message: impl Into<String>) -> &mut Finding {
        self.raise(self.running.unwrap_or(&input::INVALID_VALUE), document, at, message)
    }

    /// Reports `rule` at a field of a document.
    pub fn raise(
        &mut self,
        rule: &Rule,
        document: &Document,
        at: impl Into<Path>,
        message: impl Into<String>,
    ) -> &mut Finding {
        let finding = self.raise_at(rule, &document.origin, at, message);
        finding.diagnostic.resource = Some(document.resource());
        if document.is_secret() {
            finding.diagnostic.excerpt = None;
        }
        finding
    }

    /// Reports `rule` at a key of the input that is no document, such as `expect[0].port`.
    pub fn raise_at(
        &mut self,
        rule: &Rule,
        origin: &Origin,
        at: impl Into<Path>,
        message: impl Into<String>,
    ) -> &mut Finding {
        let path = at.into();
        let place = origin.place(&path);
        let written = place.path.clone();
        let diagnostic = Diagnostic::new(rule, message).at(place);
        self.findings.push_mut(Finding { diagnostic, origin: origin.clone(), path, written, meant: None })
    }

    /// Adds a finding that is already complete.
    pub fn push(&mut self, diagnostic: Diagnostic) {
        let (path, written) = (Path::root(), Path::root());
        self.findings.push(Finding { diagnostic, origin: Origin::unwritten(), path, written, meant: None });
    }

    /// Drops whatever is reported from now on about `document` in `layer`, because a better judge has spoken.
    pub fn settle(&mut self, layer: Layer, document: &Document) {
        self.settled.insert((document.origin.id(), layer), self.findings.len());
    }

    /// How many findings there are so far.
    pub fn count(&self) -> usize {
        self.findings.len()
    }

    /// Names the resource of every finding after the first `count`, for findings made before their document was.
    pub(crate) fn attribute_since(&mut self, count: usize, document: &Document) {
        for finding in &mut self.findings[count..] {
            finding.diagnostic.resource = Some(document.resource());
            if document.is_secret() {
                finding.diagnostic.excerpt = None;
            }
        }
    }

    /// The diagnostics by file and line, with the user's `checks` applied.
    pub fn finish(self, checks: &BTreeMap<String, Option<Severity>>) -> Vec<Diagnostic> {
        let mut failed = Failed::default();
        let mut seen = FxHashSet::default();
        let mut diagnostics = Vec::new();
        for (index, mut finding) in self.findings.into_iter().enumerate() {
            finding.blame_template();
            let Finding { mut diagnostic, origin, written, meant, .. } = finding;
            if self.settled.get(&(origin.id(), diagnostic.layer)).is_some_and(|&count| index >= count) {
                continue;
            }
            let field = (origin.id(), written);
            if failed.covers(&field, &diagnostic) || !seen.insert((field.clone(), diagnostic.to_string())) {
                continue;
            }
            failed.note(field, &diagnostic);
            if let Some(meant) = meant {
                failed.note((origin.id(), meant), &diagnostic);
            }
            match checks.get(diagnostic.code).filter(|_| input::is_adjustable(diagnostic.code)) {
                Some(None) => continue,
                Some(Some(severity)) => diagnostic.severity = *severity,
                None => {}
            }
            diagnostics.push(diagnostic);
        }
        diagnostics.sort_by(|a, b| (&a.file, a.line, a.column).cmp(&(&b.file, b.line, b.column)));
        diagnostics
    }
}

/// The written fields that have an error.
#[derive(Default)]
struct Failed {
    /// By origin, with the code and layer of the first error.
    fields: FxHashMap<u64, FxHashMap<Path, (&'static str, Layer)>>,
    /// By file and path, the values that YAML reads otherwise than they were meant. Those have no origin.
    misread: FxHashSet<(Option<String>, Option<String>)>,
}

impl Failed {
    fn note(&mut self, (origin, path): (u64, Path), diagnostic: &Diagnostic) {
        if diagnostic.is_error() && [input::YAML_TAG.code, input::YAML_SYNTAX.code].contains(&diagnostic.code) {
            self.misread.insert((diagnostic.file.clone(), diagnostic.path.clone()));
        } else if diagnostic.is_error() && diagnostic.code != DUPLICATE_RESOURCE {
            self.fields.entry(origin).or_default().entry(path).or_insert((diagnostic.code, diagnostic.layer));
        }
    }

    /// Whether another rule has refused this field, or the renderer could not read something around it.
    fn covers(&self, (origin, path): &(u64, Path), diagnostic: &Diagnostic) -> bool {
        if !self.misread.is_empty() && self.misread.contains(&(diagnostic.file.clone(), diagnostic.path.clone())) {
            return true;
        }
        let Some(fields) = self.fields.get(origin) else { return false };
        let steps: &[Step] = path.steps();
        let same = |&(code, layer): &(&str, Layer)| code != diagnostic.code && layer <= diagnostic.layer;
        let unread = |&(_, layer): &(&str, Layer)| layer == Layer::Input && diagnostic.layer != Layer::Input;
        fields.get(steps).is_some_and(same)
            || (0..steps.len()).any(|length| fields.get(&steps[..length]).is_some_and(unread))
    }
}
