//! The emitter. Text stays unquoted only where kubectl, Psych, PyYAML and YAML 1.2 readers all take it as text.

use std::fmt::Write as _;

use serde_json::{Map, Number, Value};

use crate::text::printable::is_unprintable;

/// Readers look at most 1024 characters ahead for the colon after a key, and an escape takes up to six.
const LONGEST_SIMPLE_KEY: usize = 160;

/// One value as a YAML document, without a `---` line. Keys keep their order.
pub fn write(value: &Value) -> String {
    let mut out = String::new();
    write_to(&mut out, value);
    out
}

/// Several values as one stream, each after a `---` line.
pub fn write_stream<'a>(values: impl IntoIterator<Item = &'a Value>) -> String {
    let mut out = String::new();
    for value in values {
        out.push_str("---\n");
        write_to(&mut out, value);
    }
    out
}

/// A text between double quotes, on one line.
pub fn quote(value: &str) -> String {
    let mut out = String::with_capacity(value.len() + 2);
    quoted(&mut out, value);
    out
}

/// Appends one value as a YAML document.
pub fn write_to(out: &mut String, value: &Value) {
    block(out, value, 0, |_, _| false);
}

/// May write a list or a map on the current line, and says whether it did.
pub(super) type OnOneLine = fn(&mut String, &Value) -> bool;

/// Writes a value whose first line has been indented already.
pub(super) fn block(out: &mut String, value: &Value, indent: usize, on_one_line: OnOneLine) {
    match value {
        Value::Object(map) if !map.is_empty() => pairs(out, map, indent, on_one_line),
        Value::Array(items) if !items.is_empty() => {
            for (position, item) in items.iter().enumerate() {
                pad(out, if position == 0 { 0 } else { indent });
                out.push_str("- ");
                block(out, item, indent + 2, on_one_line);
            }
        }
        _ => {
            inline(out, value);
            out.push('\n');
        }
    }
}

fn pairs(out: &mut String, map: &Map<String, Value>, indent: usize, on_one_line: OnOneLine) {
    for (position, (key, value)) in map.iter().enumerate() {
        pad(out, if position == 0 { 0 } else { indent });
        if key.len() > LONGEST_SIMPLE_KEY {
            out.push_str("? ");
            text(out, key);
            out.push('\n');
            pad(out, indent);
        } else if key == "<<" {
            // Psych merges under this key even when it is quoted.
            out.push_str("!!str \"<<\"");
        } else {
            text(out, key);
        }
        out.push(':');
        let has_children = value.as_object().is_some_and(|map| !map.is_empty())
            || value.as_array().is_some_and(|list| !list.is_empty());
        if has_children && on_one_line(out, value) {
            continue;
        }
        if has_children {
            out.push('\n');
            pad(out, indent + 2);
        } else {
            out.push(' ');
        }
        block(out, value, indent + 2, on_one_line);
    }
}

fn pad(out: &mut String, indent: usize) {
    const SPACES: &str = "                                ";
    match SPACES.get(..indent) {
        Some(spaces) => out.push_str(spaces),
        None => out.push_str(&" ".repeat(indent)),
    }
}

pub(super) fn inline(out: &mut String, value: &Value) {
    match value {
        Value::Null => out.push_str("null"),
        Value::Bool(flag) => out.push_str(if *flag { "true" } else { "false" }),
        Value::Number(value) => number(out, value),
        Value::String(value) => text(out, value),
        Value::Array(_) => out.push_str("[]"),
        Value::Object(_) => out.push_str("{}"),
    }
}

/// YAML 1.1 takes an exponent only after a dot and with a sign.
fn number(out: &mut String, value: &Number) {
    let written = value.to_string();
    let Some((mantissa, exponent)) = written.split_once(['e', 'E']) else { return out.push_str(&written) };
    let dot = if mantissa.contains('.') { "" } else { ".0" };
    let sign = if exponent.starts_with(['+', '-']) { "" } else { "+" };
    out.extend([mantissa, dot, "e", sign, exponent]);
}

fn text(out: &mut String, value: &str) {
    if is_safe_unquoted(value) {
        out.push_str(value);
    } else {
        quoted(out, value);
    }
}

fn quoted(out: &mut String, value: &str) {
    out.push('"');
    for c in value.chars() {
        match c {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\t' => out.push_str("\\t"),
            _ if is_unprintable(c) || matches!(c, '\u{a0}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}') => {
                // Writing to a String cannot fail.
                let _ = write!(out, "\\u{:04x}", u32::from(c));
            }
            _ => out.push(c),
        }
    }
    out.push('"');
}

/// The bytes that nearly all keys and names are made of. Looking them up is the emitter's fast path.
static IN_NAMES: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'/');
        byte += 1;
    }
    table
};

pub(super) fn is_safe_unquoted(value: &str) -> bool {
    const RESERVED: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    let bytes = value.as_bytes();
    match bytes.first() {
        Some(first) if first.is_ascii_alphabetic() => {
            let is_harmless = |(at, byte): (usize, &u8)| match byte {
                b':' | b' ' => bytes.get(at + 1).is_some_and(|next| *next != b' '),
                b'#' | b'\\' | b'$' => false,
                _ => byte.is_ascii_graphic(),
            };
            // Psych and Go read `e5` and the like as text, but some readers take it for a number.
            let exponent =
                matches!(first, b'e' | b'E') && bytes[1..].iter().all(|b| b.is_ascii_digit() || b"+-".contains(b));
            (bytes.iter().all(|&byte| IN_NAMES[usize::from(byte)]) || bytes.iter().enumerate().all(is_harmless))
                && !exponent
                && (bytes.len() > 5 || !RESERVED.iter().any(|word| word.eq_ignore_ascii_case(value)))
        }
        // Of all that starts with a digit, only an IPv4 address or range is left bare: no number has three dots.
        Some(first) if first.is_ascii_digit() => {
            bytes.iter().all(|byte| byte.is_ascii_digit() || matches!(byte, b'.' | b'/'))
                && value.split('.').filter(|part| !part.is_empty()).count() == 4
        }
        _ => false,
    }
}
