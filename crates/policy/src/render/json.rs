//! Tables for programs. Each item is written as it is made, one to a line.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde_json::{Value, json};

use crate::sets::Traffic;
use crate::tables::{Chain, Entry, Filter, Id, Members, PodTables, Set, Table, Tables, TierChains};

pub(super) fn write(tables: &Tables, out: &mut impl Write) -> io::Result<()> {
    section(out, "{\"pods\"", &tables.pods, pod)?;
    section(out, ",\"tables\"", &tables.tables, |item| table(item))?;
    section(out, ",\"chains\"", &tables.chains, |item| chain(item))?;
    section(out, ",\"sets\"", &tables.sets, |item| set(item))?;
    writeln!(out, "}}")
}

fn section<K: ToString, V>(
    out: &mut impl Write,
    key: &str,
    items: &BTreeMap<K, V>,
    value: fn(&V) -> Value,
) -> io::Result<()> {
    write!(out, "{key}:{{")?;
    for (index, (key, item)) in items.iter().enumerate() {
        write!(out, "{}\n{}:", if index > 0 { "," } else { "" }, Value::from(key.to_string()))?;
        serde_json::to_writer(&mut *out, &value(item))?;
    }
    write!(out, "\n}}")
}

fn texts<T: ToString>(items: &[T]) -> Vec<String> {
    items.iter().map(T::to_string).collect()
}

fn pod(pod: &PodTables) -> Value {
    let table = |id: Option<Id>| id.map(|id| id.to_string());
    json!({"addresses": pod.addresses, "ingress": table(pod.ingress), "egress": table(pod.egress)})
}

fn table(table: &Table) -> Value {
    let tier = |tier: &TierChains| {
        let rest = if tier.drops_rest { "deny" } else { "pass" };
        json!({"name": tier.name.as_str(), "chains": texts(&tier.chains), "rest": rest})
    };
    json!({"direction": table.direction.key(), "tiers": Value::from_iter(table.tiers.iter().map(tier))})
}

fn chain(chain: &Chain) -> Value {
    let entries = Value::from_iter(chain.entries.iter().map(entry));
    json!({"policy": chain.policy.to_string(), "direction": chain.direction.key(), "entries": entries})
}

fn entry(entry: &Entry) -> Value {
    json!({
        "action": entry.action.as_str(),
        "ip_versions": Value::from_iter(entry.families.iter().map(|family| family.version())),
        "traffic": entry.traffic.list(),
        "source_ports": entry.source_ports.as_ref().map(Traffic::list),
        "source": filter(&entry.source),
        "destination": filter(&entry.destination),
        "undecided": entry.doubt,
        "rules": entry.rules,
    })
}

fn filter(filter: &Filter) -> Value {
    let nets = filter.nets.as_ref().map(|nets| Value::from_iter(nets.texts()));
    json!({"nets": nets, "sets": texts(&filter.sets), "not_sets": texts(&filter.not_sets)})
}

fn set(set: &Set) -> Value {
    let members = |members: &Members| {
        json!({
            "ports": set.has_ports.then(|| members.ports.list()),
            "addresses": Value::from_iter(members.addresses.texts()),
            "unaddressed": texts(&members.unaddressed),
        })
    };
    json!({"description": set.description, "members": Value::from_iter(set.members.iter().map(members))})
}
