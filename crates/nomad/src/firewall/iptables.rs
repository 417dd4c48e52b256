//! The rules as chains of our own in the standard tables, each reached by one numbered jump.

use std::collections::BTreeMap;

use super::{Chain, Match, Rule};

/// The table and built-in chain from which one of our chains is reached.
struct Hook {
    table: &'static str,
    builtin: &'static str,
    own: &'static str,
}

fn hook_of(chain: Chain) -> Hook {
    let (table, builtin, own) = match chain {
        Chain::Input => ("filter", "INPUT", "CALICOGEN-INPUT"),
        Chain::Isolation => ("mangle", "FORWARD", "CALICOGEN-ISOLATION"),
        Chain::Forward => ("filter", "FORWARD", "CALICOGEN-FORWARD"),
        Chain::Postrouting => ("nat", "POSTROUTING", "CALICOGEN-POSTROUTING"),
    };
    Hook { table, builtin, own }
}

/// The output of `iptables-save`: each chain's rules, by table and chain.
#[derive(Debug, Default)]
pub(crate) struct Saved<'a>(BTreeMap<(&'a str, &'a str), Vec<&'a str>>);

impl<'a> Saved<'a> {
    pub(crate) fn parse(output: &'a str) -> Self {
        let mut saved = Self::default();
        let mut table = "";
        for line in output.lines() {
            if let Some(name) = line.strip_prefix('*') {
                table = name;
            } else if let Some((chain, _policy)) = line.strip_prefix(':').and_then(|rest| rest.split_once(' ')) {
                saved.0.entry((table, chain)).or_default();
            } else if let Some(rest) = line.strip_prefix("-A ") {
                let (chain, rule) = rest.split_once(' ').unwrap_or((rest, ""));
                saved.0.entry((table, chain)).or_default().push(rule);
            }
        }
        saved
    }

    fn rules(&self, table: &'static str, chain: &'static str) -> Option<&[&'a str]> {
        self.0.get(&(table, chain)).map(Vec::as_slice)
    }

    /// The rules of the built-in chain: our jumps, and all others.
    fn jumps_and_others(&self, hook: &Hook) -> (Vec<&'a str>, Vec<&'a str>) {
        let jump = format!("-j {}", hook.own);
        let rules = self.rules(hook.table, hook.builtin).unwrap_or_default();
        rules.iter().copied().partition(|rule| rule.ends_with(&jump))
    }
}

/// A script for `iptables-restore --noflush` that turns `saved` into `rules`. It is empty if nothing differs.
pub(crate) fn script(rules: &[Rule], jump_number: &str, saved: &Saved) -> String {
    let mut script = String::new();
    for chain in Chain::ALL {
        let hook = hook_of(chain);
        let desired: Vec<String> = rules.iter().filter(|rule| rule.chain == chain).flat_map(lines).collect();
        let changes =
            if desired.is_empty() { removal(&hook, saved) } else { replacement(&hook, &desired, jump_number, saved) };
        if !changes.is_empty() {
            script += &format!("*{}\n{}\nCOMMIT\n", hook.table, changes.join("\n"));
        }
    }
    script
}

fn removal(hook: &Hook, saved: &Saved) -> Vec<String> {
    if saved.rules(hook.table, hook.own).is_none() {
        return Vec::new();
    }
    let (jumps, _) = saved.jumps_and_others(hook);
    let mut changes: Vec<String> = jumps.iter().map(|jump| format!("-D {} {jump}", hook.builtin)).collect();
    changes.extend([format!("-F {}", hook.own), format!("-X {}", hook.own)]);
    changes
}

fn replacement(hook: &Hook, desired: &[String], jump_number: &str, saved: &Saved) -> Vec<String> {
    let Hook { table, builtin, own } = *hook;
    let mut changes = Vec::new();
    let live = saved.rules(table, own).unwrap_or_default();
    if !live.iter().map(|rule| comment(rule)).eq(desired.iter().map(|rule| comment(rule))) {
        // Declaring a chain empties it, within the same transaction.
        changes.push(format!(":{own} - [0:0]"));
        changes.extend(desired.iter().map(|rule| format!("-A {own} {rule}")));
    }
    let jump = format!("-m comment --comment \"{jump_number} calicogen\" -j {own}");
    let (jumps, others) = saved.jumps_and_others(hook);
    if jumps != [jump.as_str()] {
        changes.extend(jumps.iter().map(|stale| format!("-D {builtin} {stale}")));
        let sorts_earlier = |rule: &&str| number(rule).is_some_and(|number| number <= jump_number);
        let position = others.iter().rposition(sorts_earlier).map_or(1, |index| index + 2);
        changes.push(format!("-I {builtin} {position} {jump}"));
    }
    changes
}

fn comment(rule: &str) -> Option<&str> {
    rule.split_once("--comment \"")?.1.split('"').next()
}

/// The number that puppetlabs-firewall sorts a rule by.
fn number(rule: &str) -> Option<&str> {
    let word = comment(rule)?.split(' ').next()?;
    word.parse::<u32>().is_ok().then_some(word)
}

/// iptables has no lists, so a rule becomes one line for each combination of its items.
fn lines(rule: &Rule) -> Vec<String> {
    let target = rule.verdict.name().to_uppercase();
    let mut combinations = vec![String::new()];
    for options in rule.matches.iter().map(alternatives) {
        combinations =
            combinations.iter().flat_map(|start| options.iter().map(move |next| format!("{start}{next} "))).collect();
    }
    let line = |conditions: &String| {
        let comment = rule.comment(&format!("{conditions}{target}"));
        format!("{conditions}-m comment --comment \"{comment}\" -j {target}")
    };
    combinations.iter().map(line).collect()
}

fn alternatives(condition: &Match) -> Vec<String> {
    match condition {
        Match::InDevice(names) => names.iter().map(|name| format!("-i {name}")).collect(),
        Match::OutDevice(names) => names.iter().map(|name| format!("-o {name}")).collect(),
        Match::Source(networks) => networks.iter().map(|network| format!("-s {network}")).collect(),
        Match::Destination(networks) => networks.iter().map(|network| format!("-d {network}")).collect(),
        Match::UdpPort(port) => vec![format!("-p udp --dport {port}")],
        Match::Vrrp => vec!["-p 112".to_owned()],
        Match::Ping => vec!["-p icmp --icmp-type echo-request".to_owned()],
        Match::Established => vec!["-m conntrack --ctstate RELATED,ESTABLISHED".to_owned()],
        Match::Published => vec!["-m conntrack --ctstate DNAT".to_owned()],
    }
}
