//! The `ports` shorthand of a rule: `PORT` or `PORT/PROTOCOL`, split into one rule per protocol.

use serde_json::{Map, Value};
use smallvec::SmallVec;

use super::convert::{Converter, sorted};
use crate::calico::net::Protocol;
use crate::codes::{input, inventory};
use crate::text::node::{Data, Node};
use crate::text::path::Path;
use crate::text::scalar;
use crate::text::wording::{listed, quoted, shown};

/// Gives the rendered path of the nth rule that one written rule is split into.
type PathOfCopy<'a> = &'a dyn Fn(usize) -> Path;

/// The ports of one protocol, each with its position in the written list, if it was a list.
struct Group {
    protocol: Value,
    ports: SmallVec<[(Option<usize>, Value); 2]>,
}

/// Appends one copy of `rule` for each protocol of `written`.
pub(super) fn split(
    mut rule: Map<String, Value>,
    written: &Node,
    path_of_copy: PathOfCopy<'_>,
    into: &mut Vec<Value>,
    converter: &mut Converter<'_>,
) {
    let own = rule.get("protocol").filter(|protocol| !protocol.is_null()).cloned();
    let fallback = own.clone().unwrap_or_else(|| "TCP".into());
    let groups = converter.under("ports", |this| groups(written, &fallback, this));
    if groups.is_empty() {
        return into.push(sorted(rule));
    }
    check_clashes(&rule, &groups, &fallback, converter);

    let count = groups.len();
    for (copy, Group { protocol, ports }) in groups.into_iter().enumerate() {
        let mut rule = if copy + 1 == count { std::mem::take(&mut rule) } else { rule.clone() };
        if own.as_ref() != Some(&protocol) {
            converter.under("ports", |this| this.moved(|| path_of_copy(copy).join("protocol")));
            rule.insert("protocol".into(), protocol);
        }
        if let Some(list) = destination_ports(&mut rule) {
            let list_path = || path_of_copy(copy).join("destination").join("ports");
            converter.under("ports", |this| {
                if list.is_empty() {
                    this.moved(list_path);
                }
                list.reserve_exact(ports.len());
                for (position, port) in ports {
                    let note = |this: &mut Converter<'_>| this.moved(|| list_path().join(list.len()));
                    match position {
                        Some(position) => this.under(position, note),
                        None => note(this),
                    }
                    list.push(port);
                }
            });
        }
        into.push(sorted(rule));
    }
}

/// `destination.ports`, made if it is absent. Where either has another type, the schema check reports that.
fn destination_ports(rule: &mut Map<String, Value>) -> Option<&mut Vec<Value>> {
    let destination = rule.entry("destination").or_insert_with(|| Map::with_capacity(1).into()).as_object_mut()?;
    if destination.get("ports").is_none_or(Value::is_null) {
        destination.insert("ports".into(), Value::Array(Vec::new()));
        if !destination.keys().is_sorted() {
            destination.sort_keys();
        }
    }
    destination.get_mut("ports")?.as_array_mut()
}

fn same_protocol(a: &Value, b: &Value) -> bool {
    a == b || Protocol::from_value(a).is_ok_and(|a| Protocol::from_value(b) == Ok(a))
}

fn groups(written: &Node, fallback: &Value, converter: &mut Converter<'_>) -> SmallVec<[Group; 2]> {
    let mut groups: SmallVec<[Group; 2]> = SmallVec::new();
    let mut add = |position: Option<usize>, item: &Node, this: &mut Converter<'_>| {
        let Some((port, suffix)) = item_of(item, this) else { return };
        let protocol = suffix.as_ref().unwrap_or(fallback);
        // `6` and `TCP` get a rule each, as they do from the kadet generator.
        match groups.iter_mut().find(|group| group.protocol == *protocol) {
            Some(group) => group.ports.push((position, port)),
            None => groups.push(Group { protocol: protocol.clone(), ports: [(position, port)].into_iter().collect() }),
        }
    };
    match written.as_list() {
        Some(items) if !items.is_empty() => {
            for (position, item) in items.iter().enumerate() {
                converter.under(position, |this| add(Some(position), item, this));
            }
        }
        None if !written.is_null() => add(None, written, converter),
        _ => {
            let message = "`ports` is empty, so the rule would match every port and protocol";
            converter.raise(&inventory::EMPTY_MATCH, message).help("list the ports, or remove it if that is meant");
        }
    }
    groups
}

/// The port of an item, and the protocol of its suffix. Whether it is a port at all is for Calico's rules to say.
fn item_of(item: &Node, converter: &mut Converter<'_>) -> Option<(Value, Option<Value>)> {
    let text = match &item.data {
        Data::Number(number) if !number.is_f64() => return Some((number.clone().into(), None)),
        Data::Text(text) => converter.text(text, item),
        Data::Plain(text) if !matches!(text.as_str(), "true" | "false") => converter.text(text, item),
        _ => {
            let message = format!("a port is written `PORT` or `PORT/PROTOCOL`, and this is {}", item.describe());
            converter.raise(&input::INVALID_VALUE, message).help("for example `[443, 53/UDP, \"8000:8010\", http]`");
            return None;
        }
    };
    let Some((port, suffix)) = text.split_once('/') else {
        let spelled_out = matches!(item.data, Data::Plain(_)).then(|| scalar::number(&text)?.as_u64()).flatten();
        return Some((digits(&text).or(spelled_out).map_or_else(|| text.into(), Value::from), None));
    };
    let with_ports = |name: &str| Protocol::parse_any_case(name).ok().filter(|protocol| protocol.has_ports());
    if digits(port).is_none() && with_ports(port).is_some() && with_ports(suffix).is_none() {
        let help = format!("write {}", quoted(&format!("{suffix}/{}", port.to_uppercase())));
        converter.raise(&input::INVALID_VALUE, "in `ports` the protocol goes after the port").help(help);
        return None;
    }
    let Some(protocol) = with_ports(suffix) else {
        let message = format!("{} is not a protocol that has ports", quoted(suffix));
        let finding = converter.raise(&input::INVALID_VALUE, message);
        finding.help("write TCP, UDP or SCTP after the `/`").within(&text, port.len() + 1..text.len());
        return None;
    };
    let protocol = digits(suffix).map_or_else(|| protocol.name().into(), Value::from);
    Some((digits(port).map_or_else(|| port.into(), Value::from), Some(protocol)))
}

fn digits(text: &str) -> Option<u64> {
    scalar::is_digits(text).then(|| text.parse().ok()).flatten()
}

fn check_clashes(rule: &Map<String, Value>, groups: &[Group], fallback: &Value, converter: &mut Converter<'_>) {
    let includes = |protocol: &Value| groups.iter().any(|group| same_protocol(&group.protocol, protocol));
    if let Some(excluded) = rule.get("notProtocol").filter(|&protocol| includes(protocol)) {
        let message =
            format!("`ports` names {} ports, so a rule that excludes that protocol can never match", shown(excluded));
        converter.raise_under("notProtocol", &inventory::PORTS_PROTOCOL_CLASH, message).help("remove `notProtocol`");
    }
    let copied =
        rule.get("destination").and_then(|side| side.get("ports")?.as_array()).is_some_and(|ports| !ports.is_empty());
    if !copied || (groups.len() == 1 && includes(fallback)) {
        return;
    }
    let protocols = listed(groups.iter().map(|group| shown(&group.protocol)), "and");
    let (rule, message) = if includes(fallback) {
        (&inventory::PORTS_COPIED, format!("these ports are matched for {protocols}, as `ports` splits this rule"))
    } else {
        let message = format!("these ports would be matched for {protocols} only, and not for {}", shown(fallback));
        (&inventory::PORTS_PROTOCOL_CLASH, message)
    };
    converter.under("destination", |this| {
        this.raise_under("ports", rule, message).help("move them into the rule's `ports`, each with its protocol");
    });
}
