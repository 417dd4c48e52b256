//! Inserts keys into YAML or JSON text, in the style of their neighbours, and leaves every other byte alone.

use std::fmt;
use std::ops::Range;

use calicogen_core::{Data, Entry, Origin, Source, Span, Step};
use serde_json::Value;

/// The text of `source` with `pins` inserted. `origin` has the tree that was read from it.
pub(crate) fn insert(source: &Source, origin: &Origin, pins: &[Pin]) -> Option<String> {
    let text = source.text();
    let editor = Editor { source, text, newline: if text.contains("\r\n") { "\r\n" } else { "\n" } };
    let mut edits = pins.iter().map(|pin| editor.edit(origin, pin)).collect::<Option<Vec<_>>>()?;
    edits.sort_by_key(|(range, _)| range.start);
    let mut edited = String::new();
    let mut copied = 0;
    for (range, replacement) in edits {
        edited.extend([text.get(copied..range.start)?, &replacement]);
        copied = range.end;
    }
    Some(edited + &text[copied..])
}

/// The bytes to replace, often none, and what takes their place.
type Edit = (Range<usize>, String);

struct Editor<'a> {
    source: &'a Source,
    text: &'a str,
    newline: &'static str,
}

impl Editor<'_> {
    fn edit(&self, origin: &Origin, pin: &Pin) -> Option<Edit> {
        let map = origin.written(&pin.within.iter().map(|key| Step::from(key.as_str())).collect())?;
        if let Some(empty) = map.entry(&pin.key) {
            return self.fill(empty, &pin.value);
        }
        let entries = map.as_map()?;
        if entries.is_empty() {
            let inside = self.source.offset(map.span)? + 1;
            return Some((inside..inside, format!("{}: {}", Value::from(&*pin.key), pin.value)));
        }
        // Merged entries were written earlier in the file, so the last one is the map's own.
        let ends = entries.iter().filter_map(|entry| Some((self.end_of_scalar(entry)?, entry)));
        let (end, neighbour) = ends.max_by_key(|(end, _)| *end)?;
        self.append(neighbour, end, pin)
    }

    /// Puts `pin` behind `neighbour`, whose value ends at `end`.
    fn append(&self, neighbour: &Entry, end: usize, pin: &Pin) -> Option<Edit> {
        let pair = pair(&pin.key, &pin.value, !neighbour.plain_key);
        let line_start = self.source.offset(Span { column: 1, ..neighbour.key_span })?;
        let before_key = &self.text[line_start..self.source.offset(neighbour.key_span)?];
        let on_new_line = || format!("{}{before_key}{pair}", self.newline);
        if !self.is_in_braces(end) {
            let line_end = self.text[end..].find(['\r', '\n']).map_or(self.text.len(), |rest| end + rest);
            return Some((line_end..line_end, on_new_line()));
        }
        // A comment stays on the line that it was written on.
        let has_own_line = before_key.trim_start().is_empty() && !self.text[end..].lines().next()?.contains('#');
        Some((end..end, if has_own_line { format!(",{}", on_new_line()) } else { format!(", {pair}") }))
    }

    /// Gives a value to a key that is there, but empty or null.
    fn fill(&self, entry: &Entry, value: &Value) -> Option<Edit> {
        let key = self.source.offset(entry.key_span)?;
        let after_colon = key + self.text[key..].find(':')? + 1;
        let rest = self.text[after_colon..].trim_start_matches([' ', '\t']);
        let after_null = ["null", "Null", "NULL", "~"].iter().find_map(|null| rest.strip_prefix(null));
        let end = after_null.map_or(after_colon, |rest| self.text.len() - rest.len());
        Some((after_colon..end, format!(" {value}")))
    }

    /// Where the entry's value ends, if that is a scalar written out on the key's own line.
    fn end_of_scalar(&self, entry: &Entry) -> Option<usize> {
        let value = &entry.value;
        if value.span.line != entry.key_span.line || value.span < entry.key_span {
            return None;
        }
        let mut start = self.source.offset(value.span)?;
        if let Some((_anchor, rest)) = self.text[start..].strip_prefix('&').and_then(|rest| rest.split_once(' ')) {
            start = self.text.len() - rest.trim_start_matches(' ').len();
        }
        let written = match &value.data {
            Data::Plain(text) => text.to_string(),
            Data::Text(text) => {
                let quote = self.text[start..].chars().next()?;
                format!("{quote}{text}{quote}")
            }
            _ => return None,
        };
        self.text[start..].starts_with(&written).then_some(start + written.len())
    }

    /// Only inside braces does a comma or a closing brace follow a value.
    fn is_in_braces(&self, end: usize) -> bool {
        let mut rest = self.text[end..].trim_start();
        while rest.starts_with('#') {
            rest = rest.split_once('\n').map_or("", |(_, later)| later.trim_start());
        }
        rest.starts_with([',', '}'])
    }
}

fn pair(key: &str, value: &Value, quote_keys: bool) -> String {
    let key = if quote_keys { Value::from(key).to_string() } else { calicogen_core::yaml::write(&key.into()) };
    let value = match value.as_object() {
        Some(map) => {
            let pairs: Vec<String> = map.iter().map(|(key, value)| pair(key, value, quote_keys)).collect();
            format!("{{{}}}", pairs.join(", "))
        }
        None => value.to_string(),
    };
    format!("{}: {value}", key.trim_end())
}

/// One key that the plan adds to the spec.
#[derive(Debug, Clone, PartialEq)]
pub struct Pin {
    /// The keys that lead to the map that gets it.
    pub within: Vec<String>,
    /// The new key.
    pub key: String,
    /// Its value: a number, or a map of numbers.
    pub value: Value,
}

impl fmt::Display for Pin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}: {}", self.within.join("."), self.key, self.value)
    }
}
