//! Tables for people: pods, then what they refer to.

use std::io::{self, Write};

use calicogen_core::wording::escaped;

use crate::sets::Families;
use crate::tables::{Entry, Filter, Id, Set, Tables};

pub(super) fn write(tables: &Tables, out: &mut impl Write) -> io::Result<()> {
    for (name, pod) in &tables.pods {
        let addresses: Vec<_> = pod.addresses.iter().map(ToString::to_string).collect();
        let addresses = if addresses.is_empty() { "no address".to_owned() } else { addresses.join(", ") };
        let table = |id: Option<Id>| id.map_or_else(|| "open".to_owned(), |id| format!("table {id}"));
        writeln!(
            out,
            "pod {} ({addresses}): ingress {}, egress {}",
            escaped(name),
            table(pod.ingress),
            table(pod.egress)
        )?;
    }
    for (id, table) in &tables.tables {
        writeln!(out, "\ntable {id}: {}", table.direction)?;
        for tier in &table.tiers {
            writeln!(out, "  tier {}", escaped(&tier.name))?;
            for id in &tier.chains {
                writeln!(out, "    chain {id}  {}", escaped(&tables.chains[id].policy))?;
            }
            if tier.drops_rest {
                writeln!(out, "    deny the rest")?;
            }
        }
    }
    for (id, chain) in &tables.chains {
        writeln!(out, "\nchain {id}: {} of {}", chain.direction, escaped(&chain.policy))?;
        for entry in &chain.entries {
            writeln!(out, "  {}  # {}", describe(entry), chain.rules_text(entry))?;
        }
    }
    tables.sets.iter().try_for_each(|(id, set)| write_set(*id, set, out))
}

fn describe(entry: &Entry) -> String {
    let mut parts = vec![format!("{:<5} {}", entry.action, entry.traffic)];
    if entry.families != Families::BOTH && entry.source.nets.is_none() && entry.destination.nets.is_none() {
        parts.extend(entry.families.iter().map(|family| format!("over {family}")));
    }
    parts.extend(filter("from", &entry.source));
    parts.extend(entry.source_ports.iter().map(|ports| format!("from port {ports}")));
    parts.extend(filter("to", &entry.destination));
    parts.extend(entry.doubt.map(|doubt| format!("(undecided: {doubt})")));
    parts.join(" ")
}

fn filter(preposition: &str, filter: &Filter) -> Option<String> {
    let nets = filter.nets.iter().map(ToString::to_string);
    let sets = filter.sets.iter().map(|id| format!("set {id}"));
    let parts: Vec<_> = nets.chain(sets).chain(filter.not_sets.iter().map(|id| format!("not set {id}"))).collect();
    (!parts.is_empty()).then(|| format!("{preposition} {}", parts.join(" and ")))
}

fn write_set(id: Id, set: &Set, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "\nset {id}: {}", escaped(&set.description))?;
    for members in &set.members {
        let names: Vec<_> = members.addresses.texts().chain(members.unaddressed.iter().map(escaped)).collect();
        let ports = if set.has_ports { format!("{} of ", members.ports) } else { String::new() };
        writeln!(out, "  {ports}{}", names.join(", "))?;
    }
    Ok(())
}
