//! The faults that only a live cluster shows, and which of them are guards.

pub use calicogen_core::codes::cluster::*;
use calicogen_core::{Diagnostic, Rule, Settings};

/// What stands before a guard's name in its code.
pub const GUARD_PREFIX: &str = "guard-";

/// The name by which `allow` lifts a rule, if the rule is a guard.
pub(crate) fn guard_name(rule: &Rule) -> Option<&'static str> {
    rule.code.strip_prefix(GUARD_PREFIX)
}

/// The names that `allow` takes.
pub fn guards() -> impl Iterator<Item = &'static str> {
    RULES.iter().filter_map(|rule| guard_name(rule))
}

/// A finding as the inventory's `checks` want it. They reach only warnings: no error here can be wrong about the cluster.
pub fn adjusted(mut diagnostic: Diagnostic, settings: &Settings) -> Option<Diagnostic> {
    if let Some(&desired) = settings.checks.get(diagnostic.code).filter(|_| !diagnostic.is_error()) {
        diagnostic.severity = desired?;
    }
    Some(diagnostic)
}
