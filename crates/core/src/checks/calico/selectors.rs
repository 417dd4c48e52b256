//! Selectors, wherever they stand.

use crate::calico::kind::Kind;
use crate::calico::selector::{Operator, Selector};
use crate::calico::{Owner, ParsedSelector, Resource};
use crate::checks::check::{Check, Reporter};
use crate::codes::{Release, values as codes};
use crate::text::wording::quoted;

pub(super) const CHECKS: &[Check] = &[
    Check::resource(&codes::INVALID_SELECTOR, Kind::OF_CALICO, invalid_selector),
    Check::resource(&codes::MISPLACED_GLOBAL, Kind::OF_CALICO, misplaced_global),
    Check::resource(&codes::GLOBAL_NOT_ALONE, Kind::POLICIES, global_not_alone),
    Check::resource(&codes::IMPOSSIBLE_LABEL_VALUE, Kind::OF_CALICO, impossible_label_value),
];

const GLOBAL_CALL: &str = "global(";

fn invalid_selector(resource: &Resource, report: &mut Reporter) {
    for selector in resource.selectors() {
        let Err(error) = &selector.parsed else { continue };
        let finding = report
            .add(&selector.field, format!("the selector does not parse: {error}"))
            .within(selector.text, error.range.clone())
            .help_if(error.help.as_deref());
        if resource.kind == Kind::FelixConfiguration {
            finding.only_a_lint();
        }
    }
}

fn misplaced_global(resource: &Resource, report: &mut Reporter) {
    let is_policy = resource.kind.is_policy();
    let banned = match resource.kind {
        Kind::IPPool if resource.release >= Release::V3_31 => GLOBAL_CALL,
        _ if is_policy && resource.release >= Release::V3_33 => GLOBAL_CALL,
        _ if is_policy => "global()",
        _ => return,
    };
    for selector in resource.selectors().filter(|selector| selector.text.contains(banned)) {
        if selector.owner == Owner::Spec
            || (matches!(selector.owner, Owner::Rule(_)) && selector.field.name() == "selector")
        {
            let start = selector.text.find(banned).unwrap_or_default();
            report
                .add(&selector.field, format!("`global()` is not allowed in `{}`", selector.field.name()))
                .within(selector.text, start..start + banned.len())
                .layer(resource.crd_since(Release::V3_33))
                .help(match selector.owner {
                    Owner::Rule(_) => "put `namespaceSelector: global()` beside this selector",
                    _ => "`all()` selects everything; `global()` belongs in a rule's `namespaceSelector`",
                });
        }
    }
}

fn global_not_alone(resource: &Resource, report: &mut Reporter) {
    for selector in resource.selectors() {
        let is_candidate = matches!(selector.owner, Owner::Rule(_)) && selector.text.contains(GLOBAL_CALL);
        if is_candidate && selector.field.name() == "namespaceSelector" && is_combined(selector, resource.release) {
            report
                .add(&selector.field, "`global()` must be the whole `namespaceSelector`")
                .help("write one rule with `global()` and another for the namespaces");
        }
    }
}

/// 3.29 objects only to `&&` and `||` next to `global()`; later releases to any other token.
fn is_combined(selector: &ParsedSelector, release: Release) -> bool {
    if release >= Release::V3_30 {
        return selector.text.replace([' ', '\t'], "") != "global()";
    }
    let joins_global = |part: &Selector| match part {
        Selector::And(parts) | Selector::Or(parts) => parts.contains(&Selector::Global),
        _ => false,
    };
    selector.parsed.as_ref().is_ok_and(|parsed| parsed.any_part(&mut |part| joins_global(part)))
}

fn impossible_label_value(resource: &Resource, report: &mut Reporter) {
    for selector in resource.selectors() {
        let Some(value) = selector.parsed.as_ref().ok().and_then(first_impossible_value) else { continue };
        let start = selector.text.find(value).unwrap_or_default();
        report
            .add(&selector.field, format!("no label can have the value {}", quoted(value)))
            .within(selector.text, start..start + value.len())
            .help(if value.contains('*') {
                "selectors have no wildcards: use `starts with`, `ends with`, `contains` or `has()`"
            } else if value.contains([',', '|']) {
                "to match one of several values, write `KEY in {'a', 'b'}`"
            } else {
                "label values hold only letters, digits, `-`, `_` and `.`"
            });
    }
}

fn first_impossible_value(selector: &Selector) -> Option<&str> {
    let mut found = None;
    selector.any_part(&mut |part| {
        let values = match part {
            Selector::Compare { operator: Operator::Equals | Operator::NotEquals, value, .. } => {
                std::slice::from_ref(value)
            }
            Selector::In { values, .. } => values,
            _ => &[],
        };
        found = values.iter().find(|value| !value.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_.".contains(&b)));
        found.is_some()
    });
    found.map(|value| value.as_str())
}
