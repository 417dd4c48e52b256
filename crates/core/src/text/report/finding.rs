//! One finding, while its check may still add to it.

use std::ops::Range;

use serde_json::Value;

use super::respell::Speller;
use crate::codes::schema::UNKNOWN_FIELD;
use crate::codes::{Layer, Severity};
use crate::text::diagnostic::{Diagnostic, Label, Place};
use crate::text::embedded::Embedding;
use crate::text::node::{Node, Span};
use crate::text::origin::Origin;
use crate::text::path::Path;
use crate::text::secret::Secrets;
use crate::text::wording::quoted;
use crate::text::{placeholder, secret};

/// A Kubernetes object that findings can be about.
pub trait Object {
    /// Its fields.
    fn value(&self) -> &Value;
    /// Where it was written.
    fn origin(&self) -> &Origin;
    /// How a diagnostic names it, unless it lacks even a kind.
    fn title(&self) -> Option<String>;
}

/// A finding that a check may still add to.
#[derive(Debug)]
pub struct Finding {
    pub(super) diagnostic: Diagnostic,
    pub(super) origin: Origin,
    /// The field, as the document has it.
    pub(super) path: Path,
    /// The field, as the user wrote it.
    pub(super) written: Path,
    /// The written path that a misspelled key was meant to be.
    pub(super) meant: Option<Path>,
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

    /// Makes one finding of a stricter rule a lint, for a case that nobody refuses.
    pub(crate) fn only_a_lint(&mut self) -> &mut Self {
        self.layer(Layer::Lint).severity(Severity::Warning)
    }

    /// Adds a second place that takes part in the fault.
    pub fn label(&mut self, place: Place, message: impl Into<String>) -> &mut Self {
        self.diagnostic.labels.push(Label { place, message: message.into() });
        self
    }

    /// Like [`Finding::label`], for another field of the same document.
    pub(crate) fn label_field(&mut self, at: impl Into<Path>, message: impl Into<String>) -> &mut Self {
        self.label(self.origin.place(&at.into()), message)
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

    /// Points at a line and column, from 1, of the field's text, where the user wrote that text as a block.
    pub(crate) fn inside_text(&mut self, line: usize, column: usize) -> &mut Self {
        let Some(node) = self.origin.written(&self.path).filter(|node| node.span.line > 0) else { return self };
        let source = self.origin.source(node.span);
        let span = Embedding::of(source, node).span(Span::new(0, line.max(1), column.max(1), 1));
        let (place, diagnostic) = (Place::of_span(source, span), &mut self.diagnostic);
        (diagnostic.line, diagnostic.column, diagnostic.excerpt) = (place.line, place.column, place.excerpt);
        self
    }

    /// Whether the field, or something around it, has yet to be filled in.
    pub(super) fn is_at_placeholder(&self) -> bool {
        let steps = self.path.steps();
        let written = |length| self.origin.written(&steps[..length].iter().cloned().collect());
        (1..=steps.len()).filter_map(written).filter_map(Node::as_str).any(placeholder::is_unfilled)
    }

    /// Names the resource that the finding is about.
    pub(super) fn name_resource(&mut self, document: &impl Object) {
        self.diagnostic.resource = document.title();
        if secret::may_be_secret(document.value()) {
            self.without_excerpt();
        }
    }

    /// Takes the value out of the words, if it stands where a password or a Secret's data belongs.
    pub(super) fn hide_secret_field(&mut self) {
        let written = self.origin.written_path(&self.path);
        if let Some((key, _)) = secret::password_in_key(self.origin.node(), &written) {
            let Diagnostic { message, help, .. } = &mut self.diagnostic;
            *message = message.replace(&quoted(key), secret::HIDDEN);
            *help = Some("this looks like a part of a password; check the colon, the space and the quotes".to_owned());
        }
        let in_data = secret::path_into_data(self.origin.node(), &self.path).is_some();
        if !in_data && !secret::is_password_path(&self.written) {
            return;
        }
        let Some(value) = self.origin.written(&self.path).and_then(Node::scalar_text) else { return };
        let Diagnostic { message, help, excerpt, .. } = &mut self.diagnostic;
        *excerpt = None;
        help.iter_mut().chain([message]).for_each(|text| *text = text.replace(&quoted(&value), secret::HIDDEN));
    }

    /// Takes the `secrets` out of the words if the value holds one, and leaves out each line that shows one.
    pub(super) fn redact(&mut self, secrets: &Secrets) {
        if secrets.is_empty() {
            return;
        }
        if self.origin.written(&self.path).is_some_and(|node| secrets.occur_in(&node.to_value())) {
            secrets.redact_diagnostic(&mut self.diagnostic);
        }
        let Diagnostic { excerpt, labels, .. } = &mut self.diagnostic;
        for excerpt in labels.iter_mut().map(|label| &mut label.place.excerpt).chain([excerpt]) {
            excerpt.take_if(|excerpt| secrets.occur_in(&excerpt.text.as_str().into()));
        }
    }

    /// Puts what a rule has said of the document in terms of what the user wrote. The reader and the renderer speak in
    /// those terms already.
    pub(super) fn reword(&mut self) {
        if self.diagnostic.layer == Layer::Input {
            return;
        }
        if self.is_about_template() {
            self.diagnostic.message = placeholder::UNFILLED.to_owned();
            self.help("fill it in first, and check the result");
        } else if let Some(speller) = Speller::at(&self.origin, &self.path) {
            let Diagnostic { message, help, labels, .. } = &mut self.diagnostic;
            for text in labels.iter_mut().map(|label| &mut label.message).chain(help).chain([message]) {
                *text = speller.respell(text);
            }
        }
    }

    /// Whether a value was refused because a template is left in it.
    fn is_about_template(&self) -> bool {
        self.diagnostic.is_error()
            && self.diagnostic.code != UNKNOWN_FIELD.code
            && self.origin.written(&self.path).and_then(Node::as_str).and_then(placeholder::find).is_some()
    }
}
