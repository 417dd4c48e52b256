//! Tags, which calicogen does not act on and so must not drop in silence.

use saphyr_parser::Tag;

use super::syntax::place;
use crate::codes::input;
use crate::text::diagnostic::{Diagnostic, Place};
use crate::text::source::{Source, Span};
use crate::text::wording::quoted;

/// Whether a tag only names one of YAML's own types, for which the written text is the value.
pub(super) fn is_of_scalar(tag: &Tag) -> bool {
    tag.is_yaml_core_schema()
        && ["str", "null", "bool", "int", "float", "timestamp", "merge", "value"].contains(&tag.suffix.as_str())
}

/// A tag before the value at `span`. `text` is that value, unless it is a list or a map.
pub(super) fn dropped(source: &Source, span: Span, tag: &Tag, text: Option<&str>) -> Diagnostic {
    let tag = match tag.to_string() {
        _ if tag.is_yaml_core_schema() => format!("!!{}", tag.suffix),
        // A lone `!` has the empty handle and `!` as its suffix.
        lone if lone == "!!" => "!".to_owned(),
        written => written,
    };
    // The span is that of the value, and an empty value has the span of whatever follows it.
    let written = (span.line.saturating_sub(20)..=span.line).rev().find_map(|line| {
        let text = source.line(line).filter(|text| text.len() < 4096)?;
        Some(place(source, line, text, text.find(&tag)?, u32::try_from(tag.chars().count()).ok()?))
    });
    let place = written.unwrap_or_else(|| Place::of_span(Some(source), span));
    let secret_lines = source.secret_lines();
    let lines = [span.line, place.line.unwrap_or_default()];
    let message = match text {
        _ if secret_lines.holds_secret() || lines.iter().any(|&line| secret_lines.contains(line as usize)) => {
            "YAML reads a word that starts with `!` as a tag and drops it".to_owned()
        }
        None => format!("the tag {} has no effect here, so this would be read as if it had none", quoted(&tag)),
        Some("") => format!("YAML reads {} as a tag and drops it, so the value is empty", quoted(&tag)),
        Some(rest) => format!("YAML reads {} as a tag and drops it, so the value is {}", quoted(&tag), quoted(rest)),
    };
    let help = match (tag.as_str(), text) {
        ("!vault", _) => "only Ansible can decrypt this value: pass the inventory through the collection's filters",
        ("!not", None) => "to negate, use a field such as `notPorts` or `notNets`",
        (_, Some(_)) if !tag.starts_with("!!") => "put the whole value in quotes",
        _ => "write the value out, without the tag",
    };
    Diagnostic::new(&input::YAML_TAG, message).at(place).help(help)
}
