//! What `checks:` and `--ignore` do to a finding.

use std::collections::BTreeMap;

use super::rule::Severity;
use super::{cluster, input};

/// The severity of a finding once the user's `checks` are applied, or `None` if they switch it off.
///
/// They reach every finding but two kinds. One says that a part of the input was not read. The other is an error that a
/// live cluster shows: it cannot be a false alarm, and only `allow` lifts a guard. Two are not of that kind: the
/// user may know that an `incomplete-prune` has nothing to find, and that a `node-not-joined` will join.
pub fn adjusted_severity(code: &str, found: Severity, checks: &BTreeMap<String, Option<Severity>>) -> Option<Severity> {
    let Some(&chosen) = checks.get(code) else { return Some(found) };
    let is_live_error = found == Severity::Error
        && ![cluster::INCOMPLETE_PRUNE.code, cluster::NODE_NOT_JOINED.code].contains(&code)
        && cluster::RULES.iter().any(|rule| rule.code == code);
    if input::is_adjustable(code) && !is_live_error { chosen } else { Some(found) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn checks_reach_neither_a_guard_nor_unread_input() {
        let off = |code: &str, found| adjusted_severity(code, found, &BTreeMap::from([(code.to_owned(), None)]));
        for code in ["guard-pool-cidr", "refused-by-cluster", "yaml-syntax"] {
            assert_eq!(off(code, Severity::Error), Some(Severity::Error), "{code}");
        }
        assert_eq!(off("refused-by-cluster", Severity::Warning), None);
        assert_eq!(off("incomplete-prune", Severity::Error), None);
        assert_eq!(off("pool-outside-pod-range", Severity::Error), None);
    }
}
