//! Renders a policy's `ingress` or `egress`: selector maps inside the rules, and one rule per protocol of `ports`.

use serde_json::{Map, Value};

use super::convert::{Converter, sorted};
use super::renderer::spec_path;
use super::{ports, selectors};
use crate::calico::is_selector_key;
use crate::codes::inventory;
use crate::schema::Shape;
use crate::text::node::Node;

/// The keys of a `source` or `destination` that match everything when they are empty.
const NARROWING: [&str; 4] = ["selector", "namespaceSelector", "nets", "ports"];

pub(super) fn render(direction: &str, node: &Node, shape: Option<&Shape>, converter: &mut Converter<'_>) -> Value {
    let Some(written) = node.as_list() else { return converter.value(node, shape) };
    let shape = shape.and_then(Shape::items);
    let mut rules = Vec::with_capacity(written.len());
    for (index, rule) in written.iter().enumerate() {
        converter.under(index, |this| {
            let first = rules.len();
            let path_of_copy = |copy: usize| spec_path(direction).join(first + copy);
            match (rule.as_map(), rule.entry("ports")) {
                (None, _) => rules.push(this.value(rule, shape)),
                (Some(_), None) => rules.push(sorted(plain_rule(rule, shape, this))),
                (Some(_), Some(written)) => {
                    let base = plain_rule(rule, shape, this);
                    ports::split(base, &written.value, &path_of_copy, &mut rules, this);
                }
            }
            (0..rules.len() - first).for_each(|copy| this.moved(|| path_of_copy(copy)));
        });
    }
    rules.into()
}

/// The rule without its `ports`.
fn plain_rule(rule: &Node, shape: Option<&Shape>, converter: &mut Converter<'_>) -> Map<String, Value> {
    let entries = rule.pairs();
    let has_ports = rule.entry("ports").is_some();
    let mut map = Map::with_capacity(entries.len() + usize::from(has_ports));
    for entry in entries.iter().filter(|entry| entry.key != "ports") {
        let (key, node) = (entry.key.as_str(), &entry.value);
        let shape = shape.and_then(|shape| shape.property(key));
        let gets_ports = has_ports && key == "destination";
        let value = converter.under(key, |this| match key {
            "source" | "destination" if node.as_map().is_some() => side(node, shape, gets_ports, this),
            "source" | "destination" if node.is_null() => {
                let help = "indent its keys below it, or remove it if that is meant";
                this.raise(&inventory::EMPTY_MATCH, format!("`{key}` is empty, so the rule would match every address"))
                    .help(help);
                Value::Null
            }
            _ => this.value(node, shape),
        });
        map.insert(key.to_owned(), value);
    }
    map
}

fn side(node: &Node, shape: Option<&Shape>, gets_ports: bool, converter: &mut Converter<'_>) -> Value {
    converter.map(node, |this, key, value| {
        if NARROWING.contains(&key) && !(gets_ports && key == "ports") {
            refuse_blank(key, value, this);
        }
        let shape = shape.and_then(|shape| shape.property(key));
        match key {
            "serviceAccounts" if value.as_map().is_some() => service_accounts(value, shape, this),
            _ if is_selector_key(key) => selectors::render(value, this),
            _ => this.value(value, shape),
        }
    })
}

fn service_accounts(node: &Node, shape: Option<&Shape>, converter: &mut Converter<'_>) -> Value {
    let narrows_nothing = node.pairs().iter().all(|entry| is_blank(&entry.value));
    converter.map(node, |this, key, value| {
        if narrows_nothing && matches!(key, "names" | "selector") {
            refuse_blank(key, value, this);
        }
        match key {
            "selector" => selectors::render(value, this),
            _ => this.value(value, shape.and_then(|shape| shape.property(key))),
        }
    })
}

/// An empty map is not blank here: as a selector it has a message of its own.
fn is_blank(node: &Node) -> bool {
    node.is_null()
        || node.as_list().is_some_and(<[Node]>::is_empty)
        || node.as_str().is_some_and(|text| text.trim_start().is_empty())
}

fn refuse_blank(key: &str, value: &Node, converter: &mut Converter<'_>) {
    if is_blank(value) {
        let message = format!("`{key}` is empty, so it would match everything instead of nothing");
        converter.raise(&inventory::EMPTY_MATCH, message).help("fill it in, or remove it if that is meant");
    }
}
