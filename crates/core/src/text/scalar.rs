//! What an unquoted scalar means.

use serde_json::{Number, Value};

/// Whether an unquoted scalar is null.
pub fn is_null(text: &str) -> bool {
    matches!(text, "" | "~" | "null" | "Null" | "NULL")
}

/// The boolean that YAML 1.1, and so kubectl, reads.
pub fn boolean(text: &str) -> Option<bool> {
    match text {
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "y" | "Y" => Some(true),
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "n" | "N" => Some(false),
        _ => None,
    }
}

/// Whether `text` is one or more ASCII digits. Rust's integer parser also takes a leading `+`; Go's unsigned one does not.
pub(crate) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// A number written so that every reader agrees on it: no leading zero, prefix or underscore.
pub fn decimal(text: &str) -> Option<Number> {
    text.starts_with(|c: char| c.is_ascii_digit() || c == '-').then(|| text.parse().ok()).flatten()
}

/// The boolean or number that kubectl reads; `None` where it reads text.
pub fn resolve(text: &str) -> Option<Value> {
    match text.as_bytes().first()? {
        b'0'..=b'9' | b'+' | b'-' | b'.' => number(text).map(Value::Number),
        _ => boolean(text).map(Value::Bool),
    }
}

/// The number that kubectl reads: Go's integer syntax, then a float. Base 60 stays text.
pub fn number(text: &str) -> Option<Number> {
    if !text.bytes().all(|b| b.is_ascii_hexdigit() || b"+-._xXoO".contains(&b)) {
        return None;
    }
    if text.contains('_') {
        return if text.starts_with(['_', '.']) { None } else { number(&text.replace('_', "")) };
    }
    integer(text).or_else(|| Number::from_f64(text.parse().ok()?))
}

fn integer(text: &str) -> Option<Number> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', _, ..] => (8, &unsigned[1..]),
        _ => (10, unsigned),
    };
    let magnitude = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    if text.starts_with('-') { 0_i64.checked_sub_unsigned(magnitude).map(Number::from) } else { Some(magnitude.into()) }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn resolves_as_kubectl_does() {
        let typed = [
            ("on", json!(true)),
            ("N", json!(false)),
            ("0755", json!(493)),
            ("0x50", json!(80)),
            ("8_080", json!(8080)),
            ("-5", json!(-5)),
            ("089", json!(89.0)),
            ("1e3", json!(1000.0)),
            ("1.10", json!(1.1)),
            (".5", json!(0.5)),
        ];
        for (text, value) in typed {
            assert_eq!(resolve(text), Some(value), "{text}");
        }
        for text in ["20:21", "2024-01-01", "1.2.3", "10.0.0.0/8", "-", ".", "e", "oN", "1e", "0x", "+-1"] {
            assert_eq!(resolve(text), None, "{text}");
        }
    }
}
