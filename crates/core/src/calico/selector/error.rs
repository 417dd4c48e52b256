//! Says what is wrong with a selector, and how to mend it.

use std::ops::Range;

use super::tokens::{MAX_DEPTH, MAX_KEY_LENGTH, leading_word};
use crate::text::wording::quoted;

/// Why a selector does not parse.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SelectorError {
    /// The bytes at fault, on character boundaries. It is empty when something is missing at the end.
    pub range: Range<usize>,
    /// The fault, in lower case and without a full stop.
    pub message: String,
    /// The fix, when there is a likely one.
    pub help: Option<String>,
}

/// What the parser was looking for.
#[derive(Clone, Copy)]
pub(super) enum Expected<'a> {
    Test,
    HasKey,
    CallEnd(&'static str),
    Operator { key: &'a str, start: usize },
    Value,
    Set,
    SetEnd,
    Connective,
    GroupEnd { open: usize },
}

const OPERATORS: &str = "the operators are ==, !=, in, not in, contains, starts with and ends with";

impl SelectorError {
    fn new(range: Range<usize>, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { range, message: message.into(), help: Some(help.into()) }
    }

    pub(super) fn too_deep(open: usize) -> Self {
        let message = format!("parentheses are nested more than {MAX_DEPTH} deep");
        Self::new(open..open + 1, message, "flatten the selector: chains of `&&` or `||` need no parentheses")
    }

    pub(super) fn long_key(range: Range<usize>) -> Self {
        Self { range, message: format!("a label key is longer than {MAX_KEY_LENGTH} characters"), help: None }
    }

    pub(super) fn unclosed_quote(text: &str, open: usize) -> Self {
        let quote = &text[open..=open];
        let help = if text[open..].contains(is_curly_quote) {
            format!("end the value with a straight {quote}, not a curly one")
        } else {
            format!("end the value with {quote}; a selector has no escapes")
        };
        Self::new(open..text.len(), "a quoted value is never closed", help)
    }

    pub(super) fn expected(text: &str, at: usize, expected: Expected<'_>) -> Self {
        let found = Found::new(text, at);
        found.stray_character().unwrap_or_else(|| match expected {
            Expected::Test => found.no_test(),
            Expected::HasKey => found.instead_of("a label key", "write the key without quotes: `has(app)`"),
            Expected::CallEnd("has") => found.instead_of("`)`", "`has` takes one label key: `has(app)`"),
            Expected::CallEnd(name) => found.instead_of("`)`", format!("`{name}()` takes no argument")),
            Expected::Operator { key, start } => found.no_operator(key, start),
            Expected::Value => found.no_value(),
            Expected::Set => found.instead_of("`{`", "a set stands in braces: `app in {'web', 'api'}`"),
            Expected::SetEnd => found.instead_of("`,` or `}`", "write the set as `{'web', 'api'}`"),
            Expected::GroupEnd { open } if found.token.is_empty() => {
                Self::new(open..open + 1, "this `(` is never closed", "add the missing `)`")
            }
            Expected::Connective | Expected::GroupEnd { .. } => found.no_connective(),
        })
    }
}

/// The token where parsing stopped: a word, one other character, or nothing at the end.
struct Found<'a> {
    token: &'a str,
    rest: &'a str,
    at: usize,
}

impl<'a> Found<'a> {
    fn new(text: &'a str, at: usize) -> Self {
        let rest = &text[at..];
        let first = rest.chars().next().map_or(0, char::len_utf8);
        Self { token: &rest[..leading_word(rest).len().max(first)], rest, at }
    }

    fn error(&self, message: impl Into<String>, help: impl Into<String>) -> SelectorError {
        SelectorError::new(self.at..self.at + self.token.len(), message, help)
    }

    fn instead_of(&self, wanted: &str, help: impl Into<String>) -> SelectorError {
        match self.token {
            "" => self.error(format!("the selector ends where {wanted} should follow"), help),
            token => self.error(format!("expected {wanted}, found {}", quoted(token)), help),
        }
    }

    /// Characters that are wrong anywhere outside quotes, and that editors and YAML put there unseen.
    fn stray_character(&self) -> Option<SelectorError> {
        let first = self.token.chars().next()?;
        if matches!(first, '\n' | '\r') {
            let place = if self.rest.trim().is_empty() { "ends with" } else { "contains" };
            let help = "Calico allows only spaces and tabs between terms; write a YAML block as `>-`, not `|` or `>`";
            Some(self.error(format!("the selector {place} a line break"), help))
        } else if is_curly_quote(first) {
            Some(self.error(format!("{first} is a curly quote"), "use straight quotes: ' or \""))
        } else if first.is_whitespace() || matches!(first, '\u{200b}' | '\u{feff}') {
            let name = if first == '\u{a0}' { "a non-breaking space" } else { "an invisible character" };
            let message = format!("the selector contains {name} (U+{:04X})", u32::from(first));
            Some(self.error(message, "replace it with a plain space"))
        } else if ["{{", "${", "%{", "<%"].iter().any(|opening| self.rest.starts_with(opening)) {
            Some(self.error("the selector contains a template that was not filled in", "render the template first"))
        } else {
            None
        }
    }

    fn no_test(&self) -> SelectorError {
        let help = match self.token {
            "'" | "\"" => "only values are quoted, and the key comes first: `app == 'web'`",
            "*" | "{" => "`all()` selects everything",
            _ => "write a test such as `app == 'web'`, `has(app)` or `all()`",
        };
        self.instead_of("a label test", help)
    }

    fn no_operator(&self, key: &str, start: usize) -> SelectorError {
        let at_key = |message: String, help: String| SelectorError::new(start..start + key.len(), message, help);
        let lower = key.to_ascii_lowercase();
        let is_function = matches!(lower.as_str(), "has" | "all" | "global");
        match self.token {
            "(" if is_function && lower == key => {
                at_key(format!("there is a space between `{key}` and `(`"), format!("write `{key}(`"))
            }
            "(" if is_function => at_key(format!("`{key}` must be in lower case"), format!("write `{lower}(`")),
            "=" | ":" => {
                let value = example_value(leading_word(self.rest[1..].trim_start_matches([' ', '\'', '"'])));
                self.error(format!("`{}` is not an operator", self.token), format!("write `{key} == '{value}'`"))
            }
            _ if lower == "not" => at_key("`not` cannot negate a test".into(), "write `!` before the test".into()),
            "(" => at_key(format!("there is no function `{key}`"), "the functions are has, all and global".into()),
            "" if matches!(key, "all" | "global") => {
                at_key(format!("`{key}` lacks its parentheses"), format!("write `{key}()`"))
            }
            "" | "&" | "|" | ")" | "," => {
                at_key(format!("the label `{key}` is not compared with anything"), compare_help(key))
            }
            token if token.bytes().any(|byte| byte.is_ascii_uppercase()) => {
                self.instead_of("an operator", format!("{OPERATORS}, all in lower case"))
            }
            _ => self.instead_of("an operator", OPERATORS),
        }
    }

    fn no_value(&self) -> SelectorError {
        match self.token {
            "=" => self.instead_of("a quoted value", "equality is `==`"),
            "{" => self.instead_of("a quoted value", "a set goes with `in` or `not in`"),
            word if !leading_word(word).is_empty() => {
                let help = format!("write '{}'", example_value(word));
                self.error(format!("the value {} is not in quotes", quoted(word)), help)
            }
            _ => self.instead_of("a quoted value", "values stand in straight quotes: 'web'"),
        }
    }

    fn no_connective(&self) -> SelectorError {
        let not_a_connective = |fix| self.error(format!("`{}` does not join tests", self.token), fix);
        match self.token.to_ascii_lowercase().as_str() {
            "and" | "&" | "," => not_a_connective("write `&&`"),
            "or" | "|" => not_a_connective("write `||`"),
            ")" => self.error("this `)` closes nothing", "remove it, or add the missing `(`"),
            _ => self.instead_of("`&&` or `||`", "join tests with `&&` or `||`"),
        }
    }
}

fn compare_help(key: &str) -> String {
    format!("write `has({key})`, or `{key} == 'value'`")
}

/// The user's word for the fix to show, unless it is empty or longer than a label's value can be.
fn example_value(word: &str) -> &str {
    if (1..=63).contains(&word.len()) { word } else { "value" }
}

fn is_curly_quote(character: char) -> bool {
    matches!(character, '\u{2018}'..='\u{201f}')
}
