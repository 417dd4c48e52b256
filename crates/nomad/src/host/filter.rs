//! The live firewall rules.

use serde_json::Value;

use super::repair::{Repair, Step};
use super::system::{self, Error};
use crate::firewall::{self, Rule, iptables, nftables};
use crate::site::Host;
use crate::spec::Provider;

/// Loads the host's rules with its provider, and then removes those that the other one still holds.
pub(super) fn repairs(host: &Host) -> Result<Vec<Repair>, Error> {
    let settings = &host.site.firewall;
    let rules = firewall::rules(host);
    let (desired, leftovers) = match settings.provider {
        Provider::Iptables => (iptables_step(&rules, &settings.order.jump)?, vec![nftables_removal()]),
        Provider::Nftables => (nftables_step(&rules)?, vec![iptables_removal()]),
        Provider::None => (None, vec![iptables_removal(), nftables_removal()]),
    };
    let desired = desired.map(|step| Repair::new("the firewall rules are missing or out of date", [step]));
    let leftovers = leftovers.into_iter().flatten().map(|mut repair| {
        repair.problem += " are no longer needed";
        repair
    });
    Ok(desired.into_iter().chain(leftovers).collect())
}

/// Removes our rules from both providers.
pub(super) fn removal() -> impl Iterator<Item = Repair> {
    iptables_removal().into_iter().chain(nftables_removal())
}

// A tool that is not installed, or that the kernel does not support, holds no rules of ours: hence no errors here.
fn iptables_removal() -> Option<Repair> {
    iptables_step(&[], "").ok()?.map(|step| Repair::new("the iptables chains", [step]))
}

fn nftables_removal() -> Option<Repair> {
    nftables_table().ok()?.map(|_| Repair::new("the nftables rules", [nft(nftables::removal())]))
}

fn iptables_step(rules: &[Rule], jump_number: &str) -> Result<Option<Step>, Error> {
    let saved = system::run("iptables-save", &[] as &[&str], "")?;
    let script = iptables::script(rules, jump_number, &iptables::Saved::parse(&saved));
    Ok((!script.is_empty()).then(|| Step::run("iptables-restore", "--noflush --wait", script)))
}

fn nftables_step(rules: &[Rule]) -> Result<Option<Step>, Error> {
    let is_current = nftables_table()?.is_some_and(|listing| nftables::is_current(rules, &listing));
    Ok((!is_current).then(|| nft(nftables::script(rules))))
}

fn nftables_table() -> Result<Option<Value>, Error> {
    let tables = system::run("nft", &["list", "tables", "ip"], "")?;
    let exists = tables.lines().any(|line| line.strip_prefix("table ip ") == Some(nftables::TABLE));
    exists.then(|| system::json("nft", &["--json", "list", "table", "ip", nftables::TABLE])).transpose()
}

fn nft(script: String) -> Step {
    Step::run("nft", "--file -", script)
}
