//! Writes the sets, chains and hooks of the script.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::net::IpAddr;

use calicogen_core::net::Family;

use super::matches::{alternatives, keyword, set_name};
use crate::objects::{Action, Direction};
use crate::sets::{Addresses, Families, Point};
use crate::tables::{Chain, Id, Set, Table, Tables, TierChains};

const TABLE: &str = "inet calicogen";

/// A shared chain cannot know the next tier, so Pass sets this bit of the packet's mark and returns. It is cleared
/// again at once, so it must be none of those that others rely on: the portmap CNI plugin has bit 13, kube-proxy 14 and
/// 15, and Calico all above.
const PASSED: u32 = 0x1000;

/// nftables refuses a comment of more than 128 bytes.
const LONGEST_COMMENT: usize = 120;

pub(in crate::render) fn write(tables: &Tables, out: &mut impl Write) -> io::Result<()> {
    // Declaring the table first lets the deletion succeed on the first load too.
    writeln!(out, "table {TABLE}\ndelete table {TABLE}\ntable {TABLE} {{")?;
    for (id, set) in &tables.sets {
        Families::BOTH.iter().try_for_each(|family| write_set(*id, set, family, out))?;
    }
    for (id, chain) in &tables.chains {
        write_chain(&format!("policy_{id}"), chain_rules(chain, tables), out)?;
    }
    for (id, table) in &tables.tables {
        write_table(*id, table, tables, out)?;
    }
    write_hook(Direction::Egress, "filter", tables, out)?;
    write_hook(Direction::Ingress, "filter + 1", tables, out)?;
    writeln!(out, "}}")
}

/// A packet filter must decide, so it errs on the closed side.
pub(in crate::render) fn treatment_in_doubt(action: Action) -> &'static str {
    match action {
        Action::Allow | Action::Log => "is left out",
        Action::Deny | Action::Pass => "drops all that it may match",
    }
}

fn address_type(family: Family) -> String {
    format!("ipv{}_addr", family.version())
}

/// Users' text, reduced to what can neither end a comment nor expand in it.
fn comment(text: &str) -> String {
    let safe = |c: char| if c == ' ' || (c.is_ascii_graphic() && !matches!(c, '"' | '\\' | '$')) { c } else { '?' };
    format!("comment \"{}\"", text.chars().take(LONGEST_COMMENT).map(safe).collect::<String>())
}

fn write_set(id: Id, set: &Set, family: Family, out: &mut impl Write) -> io::Result<()> {
    let mut elements = Vec::new();
    for members in &set.members {
        let addresses = members.addresses.in_family(family);
        if !set.has_ports {
            elements.extend(addresses.texts());
            continue;
        }
        for protocol in members.ports.protocols() {
            for port in members.ports.details(protocol).flat_map(|(first, last)| first..=last) {
                elements.extend(each(&addresses).map(|address| format!("{address} . {} . {port}", protocol.number())));
            }
        }
    }
    if elements.is_empty() {
        return Ok(());
    }
    let kind = if set.has_ports { " . inet_proto . inet_service" } else { "; flags interval" };
    writeln!(out, "\tset {} {{\n\t\ttype {}{kind}", set_name(id, family), address_type(family))?;
    writeln!(out, "\t\t{}", comment(&set.description))?;
    write_elements(&elements, out)
}

/// Sets with ports hold the addresses of endpoints, never whole networks.
fn each(addresses: &Addresses) -> impl Iterator<Item = IpAddr> {
    addresses.ranges().iter().flat_map(|&(first, last)| {
        std::iter::successors(Some(first), move |address| address.next().filter(|next| *next <= last))
    })
}

fn write_elements(elements: &[String], out: &mut impl Write) -> io::Result<()> {
    if !elements.is_empty() {
        writeln!(out, "\t\telements = {{\n\t\t\t{}\n\t\t}}", elements.join(",\n\t\t\t"))?;
    }
    writeln!(out, "\t}}")
}

fn write_chain(name: &str, rules: Vec<String>, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "\tchain {name} {{")?;
    rules.iter().try_for_each(|rule| writeln!(out, "\t\t{rule}"))?;
    writeln!(out, "\t}}")
}

fn chain_rules(chain: &Chain, tables: &Tables) -> Vec<String> {
    let mut rules = Vec::new();
    for entry in &chain.entries {
        let statement = match (entry.action, entry.doubt) {
            (Action::Allow | Action::Log, Some(_)) => continue,
            (Action::Deny, _) | (Action::Pass, Some(_)) => "drop".to_owned(),
            (Action::Allow, None) => "accept".to_owned(),
            (Action::Log, None) => "log prefix \"calicogen: \"".to_owned(),
            (Action::Pass, None) => format!("meta mark set meta mark | {PASSED:#x} return"),
        };
        let source = comment(&format!("{} {}", chain.policy, chain.rules_text(entry)));
        rules.extend(alternatives(entry, tables).iter().map(|tests| format!("{tests}{statement} {source}")));
    }
    rules
}

fn write_table(id: Id, table: &Table, tables: &Tables, out: &mut impl Write) -> io::Result<()> {
    let clear_mark = format!("meta mark set meta mark & {:#x}", !PASSED);
    let mut rules = vec!["ct state invalid drop".to_owned()];
    for (number, tier) in table.tiers.iter().enumerate() {
        let (tier_rules, can_pass) = tier_rules(tier, tables);
        if can_pass {
            // The tier needs a chain of its own to return from.
            let name = format!("table_{id}_{number}");
            write_chain(&name, tier_rules, out)?;
            rules.extend([clear_mark.clone(), format!("jump {name}"), clear_mark.clone()]);
        } else {
            rules.extend(tier_rules);
        }
    }
    write_chain(&format!("table_{id}"), rules, out)
}

/// The rules of a tier, and whether one of its chains can pass.
fn tier_rules(tier: &TierChains, tables: &Tables) -> (Vec<String>, bool) {
    let mut rules = Vec::new();
    let mut can_pass = false;
    for id in &tier.chains {
        rules.push(format!("jump policy_{id}"));
        if tables.chains[id].entries.iter().any(|entry| entry.action == Action::Pass) {
            rules.push(format!("meta mark & {PASSED:#x} != 0 return"));
            can_pass = true;
        }
    }
    if tier.drops_rest {
        rules.push(format!("drop {}", comment(&format!("end of tier {}", tier.name))));
    }
    (rules, can_pass)
}

fn write_hook(direction: Direction, priority: &str, tables: &Tables, out: &mut impl Write) -> io::Result<()> {
    // Where pods share an address, the first by name keeps it.
    let mut table_at = BTreeMap::new();
    for pod in tables.pods.values() {
        for &address in &pod.addresses {
            table_at.entry(address).or_insert(pod.table(direction));
        }
    }
    let (field, _) = direction.own_and_peer("saddr", "daddr");
    let mut rules = vec![
        format!("type filter hook forward priority {priority}; policy accept;"),
        "ct state established,related accept".to_owned(),
    ];
    for family in Families::BOTH.iter() {
        let name = format!("{direction}{}", family.version());
        let pods = table_at.iter().filter(|&(&address, _)| Family::of(address) == family);
        let elements: Vec<_> =
            pods.filter_map(|(address, id)| Some(format!("{address} : jump table_{}", (*id)?))).collect();
        writeln!(out, "\tmap pod_{name} {{\n\t\ttype {} : verdict", address_type(family))?;
        write_elements(&elements, out)?;
        rules.push(format!("{} {field} vmap @pod_{name}", keyword(family)));
    }
    write_chain(&format!("pod_{direction}"), rules, out)
}
