//! Reads values that stand as text in a manifest, and may be a template there.

use crate::codes::input::DUPLICATE_KEY;
use crate::text::diagnostic::{Diagnostic, Place};
use crate::text::embedded::Embedding;
use crate::text::node::{Node, Span};
use crate::text::origin::Origin;
use crate::text::source::Source;
use crate::text::yaml::Parsed;

pub(super) struct Text {
    /// Its documents, with their places in the file.
    pub(super) documents: Vec<Node>,
    /// What was wrong and did not stop the reader.
    pub(super) faults: Vec<Diagnostic>,
    pub(super) error: Option<Diagnostic>,
    pub(super) is_template: bool,
}

pub(super) fn read(origin: &Origin) -> Text {
    let written = origin.node().as_str().unwrap_or_default();
    let (source, plain) = (origin.source(origin.node().span), without_actions(written));
    let embedding = Embedding::of(source, origin.node());
    let is_template = plain != written;
    let Parsed { trees, error, .. } = Parsed::of(&Source::new("", plain), 0);
    let moved = |diagnostic: Diagnostic| {
        let (line, column) = (diagnostic.line.unwrap_or(1), diagnostic.column.unwrap_or(1));
        let place = Place::of_span(source, embedding.span(Span { source: 0, line, column, length: 1 }));
        // The reader has left the excerpt out where it might show a secret.
        let excerpt = place.excerpt.filter(|_| diagnostic.excerpt.is_some());
        Diagnostic { labels: Vec::new(), ..diagnostic }.at(Place { excerpt, ..place })
    };
    let documents = trees.iter().map(|tree| embedding.node(&tree.root)).collect();
    let faults = trees.into_iter().flat_map(|tree| tree.faults).map(|fault| fault.diagnostic);
    // Two conditions that exclude each other may well write one key.
    let faults = faults.filter(|fault| !is_template || fault.code != DUPLICATE_KEY.code).map(moved).collect();
    Text { documents, faults, error: error.map(|error| moved(*error)), is_template }
}

/// One way in which a template of Go or Jinja may come out, with every character in its place.
///
/// Each loop runs once and each first branch is taken. What an action prints becomes a placeholder that YAML can read.
pub(super) fn without_actions(text: &str) -> String {
    let blanked = |text: &str| text.chars().map(|c| if c == '\n' { c } else { ' ' }).collect::<String>();
    let (mut plain, mut rest) = (String::with_capacity(text.len()), text);
    // How many blocks are open, and how many were when the branch began that is being left out.
    let (mut depth, mut skipping_from) = (0_usize, None);
    while let Some((before, action, after)) = next_action(rest) {
        plain += &if skipping_from.is_some() { blanked(before) } else { before.to_owned() };
        let body = action[2..].trim_start_matches(['-', ' ', '\n']);
        let mut prints = false;
        match body.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default() {
            "if" | "range" | "with" | "for" | "define" | "block" => depth += 1,
            "else" | "elif" => skipping_from = skipping_from.or(Some(depth)),
            "end" | "endif" | "endfor" | "endblock" => {
                skipping_from = skipping_from.filter(|&from| from != depth);
                depth = depth.saturating_sub(1);
            }
            _ => prints = action.starts_with("{{") && !body.starts_with("/*") && !body.contains(":="),
        }
        plain += &if prints && skipping_from.is_none() {
            let (first_line, others) = action.split_at(action.find('\n').unwrap_or(action.len()));
            format!("<%{}%>{}", "_".repeat(first_line.chars().count().saturating_sub(4)), blanked(others))
        } else {
            blanked(action)
        };
        rest = after;
    }
    plain + rest
}

/// The text before the first action, the action with its marks, and the text after it.
fn next_action(text: &str) -> Option<(&str, &str, &str)> {
    let start = text.as_bytes().windows(2).position(|marks| matches!(marks, b"{{" | b"{%"))?;
    let close = if text[start..].starts_with("{{") { "}}" } else { "%}" };
    let end = start + 2 + text[start + 2..].find(close)? + 2;
    Some((&text[..start], &text[start..end], &text[end..]))
}
