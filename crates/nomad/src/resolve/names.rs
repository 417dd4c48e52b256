//! Checks that a name refers to something in the spec.

use calicogen_core::wording::{did_you_mean, first_few, quoted};

use crate::reporter::Reporter;
use crate::rules;

/// Reports `name` as unknown unless it is among `known`. Returns whether it is known.
pub(crate) fn is_known<'a>(
    name: &str,
    what: &str,
    known: impl Iterator<Item = &'a str> + Clone,
    at: &[&str],
    reporter: &mut Reporter,
) -> bool {
    if known.clone().any(|candidate| candidate == name) {
        return true;
    }
    let help = did_you_mean(name, known.clone()).unwrap_or_else(|| format!("the {what}s are: {}", listed(known)));
    reporter.add(&rules::UNKNOWN_NAME, at, format!("the spec has no {what} {}", quoted(name)), help);
    false
}

/// Names for a message, cut short when there are many.
pub(crate) fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    const SHOWN: usize = 8;
    let shown = first_few(names.map(|name| format!("`{name}`")), SHOWN);
    if shown.is_empty() { "none".to_owned() } else { shown }
}
