//! Keeps text from acting on a terminal or on a CI log.
//!
//! Whatever would act is spelled `\uXXXX`. Between double quotes JSON and YAML both read that as the character itself,
//! so the same escape serves text for people and leaves the meaning of text for programs as it is.

use std::borrow::Cow;
use std::fmt::Write as _;

/// Whether a character moves the cursor, starts a control sequence, or changes the direction of the text around it.
pub fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// A name, value or message as a part of one line.
pub fn inline(text: &str) -> Cow<'_, str> {
    escape(text, false)
}

/// Whole lines of output: line breaks and tabs stay, and no line is a command to a CI runner.
pub fn lines(text: &str) -> Cow<'_, str> {
    let text = escape(text, true);
    if !text.contains("::") || !text.lines().any(is_workflow_command) {
        return text;
    }
    let defused = text.split_inclusive('\n').map(|line| {
        if is_workflow_command(line) { Cow::Owned(line.replacen(':', "\\u003a", 1)) } else { Cow::Borrowed(line) }
    });
    Cow::Owned(defused.collect())
}

fn escape(text: &str, keeps_layout: bool) -> Cow<'_, str> {
    let is_layout = |c: char| keeps_layout && matches!(c, '\n' | '\t');
    let is_escaped = |c: char| is_unprintable(c) && !is_layout(c);
    // Without an early exit the compiler checks many bytes at once, which counts for megabytes of output.
    let is_plain = text.bytes().fold(true, |plain, b| plain & (matches!(b, b' '..=b'~') | is_layout(b.into())));
    let mut text = Cow::Borrowed(text);
    if !is_plain && text.contains(is_escaped) {
        let mut escaped = String::with_capacity(text.len() + 8);
        for c in text.chars() {
            match c {
                _ if !is_escaped(c) => escaped.push(c),
                '\n' => escaped.push_str("\\n"),
                // Writing to a String cannot fail.
                _ => drop(write!(escaped, "\\u{:04x}", u32::from(c))),
            }
        }
        text = Cow::Owned(escaped);
    }
    // The runners of GitHub and Azure take these for a command anywhere in a line.
    if text.contains("##") {
        text = Cow::Owned(text.replace("##[", "#\\u0023[").replace("##vso[", "#\\u0023vso["));
    }
    text
}

/// `::NAME::` or `::NAME PROPERTIES::`, which an IPv6 address such as `::ffff` is not.
fn is_workflow_command(line: &str) -> bool {
    let Some((command, _)) = line.trim_start().strip_prefix("::").and_then(|rest| rest.split_once("::")) else {
        return false;
    };
    let name = command.split(' ').next().unwrap_or_default();
    name.starts_with(char::is_alphabetic) && !name.chars().all(|c| c.is_ascii_hexdigit() || ":./".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_that_acts_is_left() {
        assert_eq!(inline("a\u{1b}[2J\r\n\u{9b}\u{202e}é"), "a\\u001b[2J\\u000d\\n\\u009b\\u202eé");
        assert_eq!(
            lines("a\tb\n  ::warning file=x::y\nc ##[error]\n"),
            "a\tb\n  \\u003a:warning file=x::y\nc #\\u0023[error]\n"
        );
    }

    #[test]
    fn addresses_stay() {
        let addresses = "::/0 -> fd00::/8\n  ::ffff:10.0.0.1 -> fd00::1\n";
        assert_eq!(lines(addresses), addresses);
    }

    #[test]
    fn json_keeps_its_meaning() {
        let value = serde_json::json!({"a\u{202e}": "\u{7f}\u{85}\\\u{2028}\n::warning::x ###[a]"});
        assert_eq!(serde_json::from_str::<serde_json::Value>(&lines(&format!("{value:#}"))).unwrap(), value);
    }
}
