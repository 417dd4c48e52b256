//! The faults that only a live cluster shows, and which of them are guards.

use calicogen_core::check::Rule;
pub use calicogen_core::rules::cluster::*;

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
