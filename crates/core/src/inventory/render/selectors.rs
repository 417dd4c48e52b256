//! The selector shorthand: a map of labels stands for `KEY == 'VALUE' && ...`.

use serde_json::{Map, Value};
use smallvec::SmallVec;

use super::convert::Converter;
use crate::calico::selector;
use crate::codes::{input, inventory};
use crate::text::node::{Data, Entry, Node};
use crate::text::wording::quoted;

/// Stands in for a selector that was refused, so that no later rule takes it for one that selects everything.
const NOTHING: &str = "!all()";

pub(super) fn render(node: &Node, converter: &mut Converter<'_>) -> Value {
    match &node.data {
        Data::Map(pairs) => expand(pairs, converter).unwrap_or_else(|| NOTHING.to_owned()).into(),
        Data::Plain(text) | Data::Text(text) => converter.text(text, node).into(),
        _ => converter.value(node, None),
    }
}

fn expand(pairs: &[Entry], converter: &mut Converter<'_>) -> Option<String> {
    if pairs.is_empty() {
        let message = "an empty selector map would select everything";
        converter.raise(&inventory::EMPTY_MATCH, message).help("name a label, or write `all()` if that is meant");
        // For those who switch the rule off.
        return Some("all()".to_owned());
    }
    let mut pairs: SmallVec<[&Entry; 4]> = pairs.iter().collect();
    pairs.sort_unstable_by_key(|pair| &pair.key);
    let mut expression = String::with_capacity(32 * pairs.len());
    let mut whole = true;
    for pair in pairs {
        if !expression.is_empty() {
            expression.push_str(" && ");
        }
        whole &= converter.under(pair.key.as_str(), |this| term(pair, &mut expression, this)).is_some();
    }
    whole.then_some(expression)
}

fn term(Entry { key, value, .. }: &Entry, expression: &mut String, converter: &mut Converter<'_>) -> Option<()> {
    if !selector::is_valid_key(key) {
        let help = "a key holds only letters, digits, `_`, `.`, `/` and `-`; write anything else as an expression";
        converter.raise(&input::INVALID_VALUE, format!("{} cannot be a label's key", quoted(key))).at_key().help(help);
        return None;
    }
    let Some(text) = value.scalar_text().map(|text| converter.text(&text, value)) else {
        let help = match (&value.data, key.as_str()) {
            (_, "matchLabels") => "list the labels directly, without `matchLabels`".to_owned(),
            (_, "matchExpressions") => "write an expression, such as `app in {'a', 'b'} && !has(canary)`".to_owned(),
            (Data::List(_), _) => format!("write the selector as an expression: `{key} in {{'a', 'b'}}`"),
            _ => format!("give it a value, or write the selector as an expression: `has({key})`"),
        };
        let message = format!("a label in a selector map takes one value, and this is {}", value.describe());
        converter.raise(&input::INVALID_VALUE, message).help(help);
        return None;
    };
    let Some(quote) = selector::quote_for(&text) else {
        converter.raise(&input::INVALID_VALUE, "a selector cannot hold a value with both `'` and `\"`");
        return None;
    };
    expression.extend([key.as_str(), " == "]);
    expression.push(quote);
    expression.push_str(&text);
    expression.push(quote);
    Some(())
}

/// A policy that names `selector` and leaves it empty has most likely lost its value, and would cover every endpoint.
pub(super) fn check_policy_selector(entry: &Node, spec: &Map<String, Value>, converter: &mut Converter<'_>) {
    let is_blank =
        |selector: &Value| selector.is_null() || selector.as_str().is_some_and(|text| text.trim().is_empty());
    if !spec.get("selector").is_none_or(is_blank) {
        return;
    }
    let refuse = |this: &mut Converter<'_>| {
        let message = "`selector` is empty, so the policy would cover every endpoint";
        let help = "name the endpoints, or write `all()` if that is meant";
        this.raise_under("selector", &inventory::EMPTY_MATCH, message).help(help);
    };
    if entry.entry("selector").is_some() {
        refuse(converter);
    } else if spec.contains_key("selector") {
        converter.under("spec", refuse);
    }
}
