//! The faults that only a live cluster shows, and which of them are guards.

use calicogen_core::codes::adjusted_severity;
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

/// A diagnostic with the inventory's `checks` applied, unless they switch it off.
pub fn adjusted(diagnostic: Diagnostic, settings: &Settings) -> Option<Diagnostic> {
    let severity = adjusted_severity(diagnostic.code, diagnostic.severity, &settings.checks)?;
    Some(Diagnostic { severity, ..diagnostic })
}
