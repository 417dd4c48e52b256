//! The rules as a table of our own.

use serde_json::Value;

use super::{Chain, Match, Rule};

/// The table's name, in the `ip` family.
pub(crate) const TABLE: &str = "calicogen";

/// A script for `nft -f` that removes the table, whether or not it exists.
pub(crate) fn removal() -> String {
    format!("table ip {TABLE}\ndelete table ip {TABLE}\n")
}

/// A script for `nft -f` that replaces the table in one transaction.
pub(crate) fn script(rules: &[Rule]) -> String {
    let mut script = format!("{}table ip {TABLE} {{\n", removal());
    for chain in Chain::ALL {
        let (name, hook) = declaration(chain);
        script += &format!("    chain {name} {{\n        {hook}; policy accept;\n");
        for rule in rules.iter().filter(|rule| rule.chain == chain) {
            let text = statement(rule);
            script += &format!("        {text} comment \"{}\"\n", rule.comment(&text));
        }
        script += "    }\n";
    }
    script + "}\n"
}

/// Whether `listing`, the output of `nft --json list table`, shows exactly these rules.
pub(crate) fn is_current(rules: &[Rule], listing: &Value) -> bool {
    let objects = listing["nftables"].as_array().map(Vec::as_slice).unwrap_or_default();
    Chain::ALL.into_iter().all(|chain| {
        let (name, _) = declaration(chain);
        let live = objects.iter().map(|object| &object["rule"]).filter(|rule| rule["chain"] == name);
        let desired = rules.iter().filter(|rule| rule.chain == chain).map(|rule| rule.comment(&statement(rule)));
        live.map(|rule| rule["comment"].as_str().unwrap_or_default()).eq(desired)
    })
}

fn declaration(chain: Chain) -> (&'static str, &'static str) {
    match chain {
        Chain::Input => ("input", "type filter hook input priority filter"),
        Chain::Isolation => ("isolation", "type filter hook forward priority mangle"),
        Chain::Forward => ("forward", "type filter hook forward priority filter"),
        Chain::Postrouting => ("postrouting", "type nat hook postrouting priority srcnat"),
    }
}

fn statement(rule: &Rule) -> String {
    let conditions: Vec<String> = rule.matches.iter().map(condition).collect();
    format!("{} {}", conditions.join(" "), rule.verdict.name())
}

fn condition(condition: &Match) -> String {
    let quoted = |name: &String| format!("\"{name}\"");
    match condition {
        Match::InDevice(names) => format!("iifname {}", set(names.iter().map(quoted))),
        Match::OutDevice(names) => format!("oifname {}", set(names.iter().map(quoted))),
        Match::Source(networks) => format!("ip saddr {}", set(networks.iter().map(ToString::to_string))),
        Match::Destination(networks) => format!("ip daddr {}", set(networks.iter().map(ToString::to_string))),
        Match::UdpPort(port) => format!("udp dport {port}"),
        Match::Vrrp => "ip protocol 112".to_owned(),
        Match::Ping => "icmp type echo-request".to_owned(),
        Match::Established => "ct state established,related".to_owned(),
        Match::Published => "ct status dnat".to_owned(),
    }
}

fn set(items: impl Iterator<Item = String>) -> String {
    format!("{{ {} }}", items.collect::<Vec<_>>().join(", "))
}
