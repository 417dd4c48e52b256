//! What Ruby's Psych and Python's PyYAML make of an unquoted scalar.

use std::sync::LazyLock;

use regex::RegexSet;
use serde_json::Number;

use crate::text::node::{Data, Node};
use crate::text::scalar;
use crate::text::source::Dialect;

/// For each dialect: an integer, a float, a number in base 60, and what JSON has no type for.
static PSYCH: LazyLock<Option<RegexSet>> = LazyLock::new(|| {
    RegexSet::new([
        r"^[-+]?(0b[01_,]+|0[0-7_,]+|0|[1-9]([0-9]|[,_][0-9])*|0x[0-9a-fA-F_,]+)$",
        r"^[-+]?([0-9][0-9_,]*)?\.[0-9]*([eE][-+][0-9]+)?$",
        r"^[-+]?[0-9][0-9_]*(:[0-5]?[0-9]){1,2}$",
        r"^(:.+|[-+]?\.(?i:inf|nan)|[0-9]{4}-(1[012]|0?[0-9])-([0-2]?[0-9]|3[01])([Tt ] *[0-9]+:[0-9:.+Z -]+)?)$",
    ])
    .ok()
});
static PYYAML: LazyLock<Option<RegexSet>> = LazyLock::new(|| {
    RegexSet::new([
        r"^[-+]?(0b[01_]+|0[0-7_]+|0|[1-9][0-9_]*|0x[0-9a-fA-F_]+)$",
        r"^([-+]?[0-9][0-9_]*\.[0-9_]*|\.[0-9][0-9_]*)([eE][-+][0-9]+)?$",
        r"^[-+]?[1-9][0-9_]*(:[0-5]?[0-9])+$",
        r"^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)|[0-9]{4}-[0-9]{2}-[0-9]{2}([Tt ] *[0-9]+:[0-9:.+Z -]+)?)$",
    ])
    .ok()
});

/// The value of an unquoted scalar. It stays [`Data::Plain`] if it is a date, a symbol or not a finite number.
pub(super) fn resolve(text: &str, dialect: Dialect) -> Data {
    let is_psych = dialect == Dialect::Psych;
    if text.len() <= "false".len() {
        let word = if is_psych { text.to_lowercase() } else { text.to_owned() };
        if scalar::is_null(&word) {
            return Data::Null;
        }
        if let Some(flag) = scalar::boolean(&word).filter(|_| word.len() > 1) {
            return Data::Bool(flag);
        }
    }
    let may_be_typed = text.starts_with(|c: char| c.is_ascii_digit() || "+-.:".contains(c));
    let forms = may_be_typed.then(|| if is_psych { PSYCH.as_ref() } else { PYYAML.as_ref() }).flatten();
    let digits = || text.replace(['_', ','], "");
    let number = match forms.and_then(|forms| forms.matches(text).iter().next()) {
        Some(0) => scalar::number(&digits()),
        Some(1) => digits().parse().ok().and_then(Number::from_f64),
        Some(2) => base_60(&digits(), is_psych),
        Some(_) => return Data::Plain(text.into()),
        None => None,
    };
    number.map_or_else(|| Data::Text(text.into()), Data::Number)
}

/// Psych takes two parts for hours and minutes, and PyYAML for minutes and seconds.
fn base_60(text: &str, starts_with_hours: bool) -> Option<Number> {
    let seconds = (starts_with_hours && text.matches(':').count() == 1).then_some("0");
    let mut parts = text.trim_start_matches(['+', '-']).split(':').chain(seconds);
    let sum = parts.try_fold(0_i64, |sum, part| sum.checked_mul(60)?.checked_add(part.parse().ok()?))?;
    Some(if text.starts_with('-') { -sum } else { sum }.into())
}

/// Whether `written` reads as `value`. A text for which `is_interpolated` is true matches any value.
pub(super) fn reads_as(written: &Node, value: &Node, dialect: Dialect, is_interpolated: fn(&str) -> bool) -> bool {
    let same = |written: &Node, value: &Node| reads_as(written, value, dialect, is_interpolated);
    match (&written.data, &value.data) {
        (Data::Text(text) | Data::Plain(text), _) if is_interpolated(text) => true,
        (Data::List(written), Data::List(items)) => {
            written.len() == items.len() && written.iter().zip(items.iter()).all(|(written, item)| same(written, item))
        }
        (Data::Map(pairs), Data::Map(entries)) => {
            pairs.len() == entries.len()
                && pairs.iter().zip(entries.iter()).all(|(pair, beside)| {
                    let entry = Some(beside).filter(|entry| entry.key == pair.key).or_else(|| value.entry(&pair.key));
                    entry.is_some_and(|entry| same(&pair.value, &entry.value))
                })
        }
        (Data::List(_) | Data::Map(_), _) | (_, Data::List(_) | Data::Map(_)) => false,
        (Data::Plain(text), _) => Node::from(resolve(text, dialect)).to_value() == value.to_value(),
        _ => written.to_value() == value.to_value(),
    }
}
