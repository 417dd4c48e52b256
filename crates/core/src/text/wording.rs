//! Pieces that many messages share.

use std::fmt::Display;

use serde_json::Value;

use crate::text::printable::is_unprintable;

const LONGEST_QUOTE: usize = 60;

/// A user's text in backticks, cut short where it is long, with invisible characters spelled out.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => format!("`{}…`", escaped(&text[..end])),
        None => format!("`{}`", escaped(text)),
    }
}

/// A user's text with invisible characters spelled out. It is safe on one line of a terminal, and in a comment.
pub fn escaped(text: impl ToString) -> String {
    let text = text.to_string();
    if !text.contains(is_invisible) {
        return text;
    }
    text.chars().map(|c| if is_invisible(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

fn is_invisible(c: char) -> bool {
    // YAML refuses the last three even in a comment.
    is_unprintable(c)
        || (c.is_whitespace() && c != ' ')
        || matches!(c, '\u{200b}'..='\u{200d}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// A scalar in backticks; a list or a map by its type.
pub fn shown(value: &Value) -> String {
    match value {
        Value::String(text) if text.is_empty() => "`\"\"`".to_owned(),
        Value::String(text) => quoted(text),
        Value::Array(_) | Value::Object(_) => type_of(value).to_owned(),
        _ => format!("`{value}`"),
    }
}

/// The type of a value, such as "a list".
pub fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "text",
        Value::Array(_) => "a list",
        Value::Object(_) => "a map",
    }
}

/// `a`, `a or b`, `a, b or c`, for the conjunction "or".
pub fn listed<T: Display>(items: impl IntoIterator<Item = T>, conjunction: &str) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{} {conjunction} {last}", items.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// The first `shown` items with commas between them, and the number of the others: `a, b and 3 more`.
pub fn first_few<T: Display>(items: impl IntoIterator<Item = T>, shown: usize) -> String {
    let mut items = items.into_iter();
    let first = items.by_ref().take(shown).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}

/// A text as one word of a command for a POSIX shell.
pub fn shell_word(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "/._-+@:,=".contains(c);
    if text.chars().all(is_plain) && !text.is_empty() {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', "'\\''"))
    }
}

/// `1 error`, `2 errors`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The candidate that `written` most likely stands for, unless all are far off. Case, `_` and `-` cost nothing.
pub fn nearest<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    fn folded(text: &str) -> impl Iterator<Item = char> {
        text.chars().filter(|c| !matches!(c, '_' | '-')).map(|c| c.to_ascii_lowercase())
    }
    if written.len() > 2 * LONGEST_QUOTE {
        return None;
    }
    let written: String = folded(written).collect();
    let (length, letters) = length_and_letters(written.chars());
    let allowed = (length / 3).clamp(1, 4);
    // An edit changes the length by at most one, and adds and removes at most one letter. That is cheap to test first.
    let may_be_near = |candidate: &&str| {
        let (other_length, other) = length_and_letters(folded(candidate));
        let differing = (letters & !other).count_ones().max((other & !letters).count_ones());
        length.abs_diff(other_length).max(differing as usize) <= allowed
    };
    let score = |candidate| (strsim::osa_distance(&written, &folded(candidate).collect::<String>()), candidate);
    let scored = candidates.into_iter().filter(may_be_near).map(score);
    scored.filter(|&(distance, _)| distance <= allowed).min_by_key(|&(distance, _)| distance).map(|(_, name)| name)
}

/// How many characters there are, and which, as a set of bits.
fn length_and_letters(text: impl Iterator<Item = char>) -> (usize, u128) {
    text.fold((0, 0), |(length, letters), c| (length + 1, letters | 1 << (u32::from(c) % 128)))
}

/// The help for a key that a map does not have: the one that was meant, or else all of them.
pub(crate) fn known_keys_help(written: &str, keys: &[&str]) -> String {
    did_you_mean(written, keys.iter().copied()).unwrap_or_else(|| format!("the keys are {}", listed(keys, "and")))
}

/// "did you mean `x`?", if a candidate is near.
pub fn did_you_mean<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let name = nearest(written, candidates)?;
    let case = if name.eq_ignore_ascii_case(written) { " Letter case matters" } else { "" };
    Some(format!("did you mean `{name}`?{case}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_only_what_is_near() {
        let keys = ["selector", "calico_network", "network_policies"];
        assert_eq!(nearest("selecter", keys), Some("selector"));
        assert_eq!(nearest("calicoNetwork", keys), Some("calico_network"));
        assert_eq!(nearest("network_policy", keys), Some("network_policies"));
        assert_eq!(nearest("banana", keys), None);
    }

    #[test]
    fn spells_out_what_cannot_be_seen() {
        assert_eq!(quoted("a\u{a0}b\n\u{1b}"), "`a\\u{a0}b\\n\\u{1b}`");
    }
}
