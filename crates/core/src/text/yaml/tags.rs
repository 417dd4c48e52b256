//! Tags, which calicogen does not act on and so must not drop in silence.

use granit_parser::Tag;

use crate::codes::input;
use crate::text::diagnostic::{Diagnostic, Place};
use crate::text::node::Span;
use crate::text::source::Source;
use crate::text::wording::quoted;

/// Whether a tag only names one of YAML's own types, for which the written text is the value.
pub(super) fn is_of_scalar(tag: &Tag) -> bool {
    matches!(tag.core_suffix(), Some("str" | "null" | "bool" | "int" | "float"))
        || (tag.handle() == "tag:yaml.org,2002:" && matches!(tag.suffix(), "timestamp" | "merge" | "value"))
}

/// The `tag` at `tag_span`, before the value at `span`. `text` is that value, unless it is a list or a map.
pub(super) fn dropped(source: &Source, tag: &str, tag_span: Span, text: Option<&str>, span: Span) -> Diagnostic {
    let secret_lines = source.secret_lines();
    let lines = [span.line, tag_span.line];
    let message = match text {
        _ if secret_lines.holds_secret() || lines.iter().any(|&line| secret_lines.contains(line as usize)) => {
            "YAML reads a word that starts with `!` as a tag and drops it".to_owned()
        }
        None => format!("the tag {} has no effect here, so this would be read as if it had none", quoted(tag)),
        Some("") => format!("YAML reads {} as a tag and drops it, so the value is empty", quoted(tag)),
        Some(rest) => format!("YAML reads {} as a tag and drops it, so the value is {}", quoted(tag), quoted(rest)),
    };
    let help = match (tag, text) {
        ("!vault", _) => "only Ansible can decrypt this value: pass the inventory through the collection's filters",
        ("!not", None) => "to negate, use a field such as `notPorts` or `notNets`",
        (_, Some(_)) if !tag.starts_with("!!") => "put the whole value in quotes",
        _ => "write the value out, without the tag",
    };
    Diagnostic::new(&input::YAML_TAG, message).at(Place::of_span(Some(source), tag_span)).help(help)
}
