//! The renderer's shorthands, in reverse.

use serde_json::{Map, Value};

use crate::calico::is_selector_key;
use crate::calico::kind::Kind;
use crate::calico::selector;
use crate::inventory::render::SKIPPED_WHEN_EMPTY;
use crate::inventory::render::spelling::snake_case;

type Object = Map<String, Value>;

/// The order in which people write a policy and a rule. Other keys follow these.
const READING_ORDER: [&str; 13] = [
    "name",
    "cidr",
    "tier",
    "order",
    "namespace_selector",
    "selector",
    "types",
    "ingress",
    "egress",
    "action",
    "protocol",
    "source",
    "destination",
];

/// A `spec` as flat keys, and the fields that have to stay under `spec`.
pub(super) fn flatten(kind: Kind, spec: Object) -> (Object, Object) {
    let is_empty =
        |value: &Value| value.as_array().is_some_and(Vec::is_empty) || value.as_object().is_some_and(Map::is_empty);
    let (kept, flat): (Object, Object) =
        spec.into_iter().partition(|(field, value)| SKIPPED_WHEN_EMPTY.contains(&field.as_str()) && is_empty(value));
    let shorten = |(field, value): (String, Value)| {
        let value = match (kind, field.as_str(), value) {
            (Kind::Installation, "cni" | "calicoNetwork", value) => snake_keys(value),
            (Kind::Installation, "imagePullSecrets", Value::Array(secrets)) => {
                secrets.into_iter().map(secret_name).collect()
            }
            (kind, _, value) if kind.is_operator() => value,
            (_, "ingress" | "egress", Value::Array(rules)) => shorten_rules(rules),
            (_, field, value) => selector_map(field, value),
        };
        (snake_case(&field), value)
    };
    (in_reading_order(flat.into_iter().map(shorten).collect()), kept)
}

fn in_reading_order(map: Object) -> Object {
    let mut pairs: Vec<_> = map.into_iter().collect();
    pairs.sort_by_key(|(key, _)| READING_ORDER.iter().position(|known| known == key).unwrap_or(READING_ORDER.len()));
    pairs.into_iter().collect()
}

fn snake_keys(value: Value) -> Value {
    let Value::Object(map) = value else { return value };
    let pair = |(field, value): (String, Value)| match value {
        Value::Array(pools) if field == "ipPools" => (snake_case(&field), pools.into_iter().map(snake_keys).collect()),
        value => (snake_case(&field), value),
    };
    in_reading_order(map.into_iter().map(pair).collect()).into()
}

fn secret_name(secret: Value) -> Value {
    let name = secret.as_object().filter(|fields| fields.len() == 1).and_then(|fields| fields.get("name"));
    name.cloned().unwrap_or(secret)
}

/// A selector as a map, where the map gives back the very same text.
fn selector_map(field: &str, value: Value) -> Value {
    let pair = |term: &'_ str| {
        let (key, value) = term.split_once(" == '")?;
        let value = value.strip_suffix('\'').filter(|value| !value.contains('\''))?;
        selector::is_valid_key(key).then(|| (key.to_owned(), Value::from(value)))
    };
    let text = value.as_str().filter(|_| is_selector_key(field));
    let pairs: Option<Vec<(String, Value)>> = text.and_then(|text| text.split(" && ").map(pair).collect());
    match pairs {
        Some(pairs) if pairs.is_sorted_by(|a, b| a.0 < b.0) => pairs.into_iter().collect(),
        _ => value,
    }
}

/// A rule without its protocol and destination ports, which `ports` can stand for.
struct Split {
    rest: Object,
    protocols: Vec<String>,
    ports: Vec<Value>,
}

fn shorten_rules(rules: Vec<Value>) -> Value {
    let mut short: Vec<Split> = Vec::new();
    for rule in rules {
        let Value::Object(rule) = rule else { continue };
        let rule = split(rule);
        match short.last_mut() {
            Some(last) if joins(last, &rule) => {
                last.protocols.extend(rule.protocols);
                last.ports.extend(rule.ports);
            }
            _ => short.push(rule),
        }
    }
    let finish = |Split { rest, ports, .. }| {
        let mut rule = in_reading_order(rest);
        if !ports.is_empty() {
            rule.insert("ports".into(), Value::Array(ports));
        }
        Value::Object(rule)
    };
    short.into_iter().map(finish).collect()
}

/// Whether `next` is one more copy of the rule that `last` was split from.
fn joins(last: &Split, next: &Split) -> bool {
    let is_new = |protocol: &String| !last.protocols.contains(protocol);
    !last.protocols.is_empty() && next.protocols.first().is_some_and(is_new) && last.rest == next.rest
}

fn split(mut rule: Object) -> Split {
    let shorthand = ports_shorthand(&rule);
    if shorthand.is_some() {
        rule.shift_remove("protocol");
        let destination = rule.get_mut("destination").and_then(Value::as_object_mut);
        if destination.is_some_and(|side| side.shift_remove("ports").is_some() && side.is_empty()) {
            rule.shift_remove("destination");
        }
    }
    for side in ["source", "destination"] {
        for (field, value) in rule.get_mut(side).and_then(Value::as_object_mut).into_iter().flatten() {
            *value = selector_map(field, value.take());
        }
    }
    let (protocols, ports) = shorthand.map(|(protocol, ports)| (vec![protocol], ports)).unwrap_or_default();
    Split { rest: rule, protocols, ports }
}

fn ports_shorthand(rule: &Object) -> Option<(String, Vec<Value>)> {
    let protocol = rule.get("protocol")?.as_str().filter(|name| matches!(*name, "TCP" | "UDP" | "SCTP"))?;
    let item = |port: &Value| {
        let text = match port {
            // The shorthand would turn a number in quotes into a number.
            Value::String(text) if !text.bytes().all(|byte| byte.is_ascii_digit()) => text.clone(),
            _ => port.as_u64()?.to_string(),
        };
        Some(if protocol == "TCP" { port.clone() } else { format!("{text}/{protocol}").into() })
    };
    let ports: Vec<Value> =
        rule.get("destination")?.get("ports")?.as_array()?.iter().map(item).collect::<Option<_>>()?;
    (!ports.is_empty()).then(|| (protocol.to_owned(), ports))
}
