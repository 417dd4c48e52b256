//! Selectors, wherever they stand.

use super::{CALICO_ERROR, CRD_ERROR, EVERY_KIND, LINT, as_lint};
use crate::check::{Check, Owner, ParsedSelector, Report, Resource, Rule};
use crate::kind::Kind;
use crate::release::Release;
use crate::selector::{Operator, Selector};
use crate::wording::quoted;

pub(super) const RULES: &[&Rule] = &[&INVALID_SELECTOR, &MISPLACED_GLOBAL, &GLOBAL_NOT_ALONE, &IMPOSSIBLE_LABEL_VALUE];

const GLOBAL_CALL: &str = "global(";

const INVALID_SELECTOR: Rule = Rule {
    code: "invalid-selector",
    summary: "A selector does not parse.",
    explanation: "Calico's API server and calicoctl refuse the resource. Native CRDs store it, and then Felix ignores \
                  the whole policy, or leaves a bad `namespaceSelector` or `serviceAccountSelector` out of the match, \
                  which makes the policy wider. Values are always quoted, and the operators are `==`, `!=`, `in`, \
                  `not in`, `contains`, `starts with`, `ends with`, `has()`, `!`, `&&` and `||`.\n\nNobody checks the \
                  `nodeSelector` of a FelixConfiguration, so there this is a warning.",
    fires: manifest!("NetworkPolicy", "api", "selector: app = 'api'"),
    passes: manifest!("NetworkPolicy", "api", "selector: app == 'api'"),
    check: Check::Resource(EVERY_KIND, invalid_selector),
    ..CALICO_ERROR
};

fn invalid_selector(resource: &Resource, report: &mut Report) {
    for selector in &resource.selectors {
        let Err(error) = &selector.parsed else { continue };
        let finding = report
            .add(resource.document, &selector.field, format!("the selector does not parse: {error}"))
            .within(selector.text, error.range.clone())
            .help_if(error.help.as_deref());
        if resource.kind == Kind::FelixConfiguration {
            as_lint(finding);
        }
    }
}

const MISPLACED_GLOBAL: Rule = Rule {
    code: "misplaced-global",
    summary: "`global()` stands somewhere else than in a rule's `namespaceSelector`.",
    explanation: "`global()` switches a rule from the policy's namespace to the resources that have none: host \
                  endpoints and global network sets. It is refused in a policy's own selectors, in a rule's \
                  `selector` and in the selectors of a pool. The check is on the text, so it is refused between \
                  quotes too.",
    fires: ingress!("action: Allow", "source: {selector: global()}"),
    passes: ingress!("action: Allow", "source: {namespaceSelector: global()}"),
    check: Check::Resource(EVERY_KIND, misplaced_global),
    ..CRD_ERROR
};

fn misplaced_global(resource: &Resource, report: &mut Report) {
    let is_policy = Kind::POLICIES.contains(&resource.kind);
    let banned = match resource.kind {
        Kind::IPPool if resource.release >= Release::V3_31 => GLOBAL_CALL,
        _ if is_policy && resource.release >= Release::V3_33 => GLOBAL_CALL,
        _ if is_policy => "global()",
        _ => return,
    };
    for selector in resource.selectors.iter().filter(|selector| selector.text.contains(banned)) {
        if selector.owner == Owner::Spec || (selector.owner == Owner::Rule && selector.field.name() == "selector") {
            let start = selector.text.find(banned).unwrap_or_default();
            report
                .add(
                    resource.document,
                    &selector.field,
                    format!("`global()` is not allowed in `{}`", selector.field.name()),
                )
                .within(selector.text, start..start + banned.len())
                .layer(resource.crd_since(Release::V3_33))
                .help(match selector.owner {
                    Owner::Rule => "put `namespaceSelector: global()` beside this selector",
                    _ => "`all()` selects everything; `global()` belongs in a rule's `namespaceSelector`",
                });
        }
    }
}

const GLOBAL_NOT_ALONE: Rule = Rule {
    code: "global-not-alone",
    summary: "A rule's `namespaceSelector` combines `global()` with something else.",
    explanation: "A rule looks either into namespaces or at the resources that have none. To match both, write two \
                  rules.",
    fires: ingress!("action: Allow", "source: {namespaceSelector: global() || has(team)}"),
    passes: ingress!("action: Allow", "source: {namespaceSelector: global()}"),
    check: Check::Resource(Kind::POLICIES, global_not_alone),
    ..CALICO_ERROR
};

fn global_not_alone(resource: &Resource, report: &mut Report) {
    for selector in &resource.selectors {
        let is_candidate = selector.owner == Owner::Rule && selector.text.contains(GLOBAL_CALL);
        if is_candidate && selector.field.name() == "namespaceSelector" && is_combined(selector, resource.release) {
            report
                .add(resource.document, &selector.field, "`global()` must be the whole `namespaceSelector`")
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

const IMPOSSIBLE_LABEL_VALUE: Rule = Rule {
    code: "impossible-label-value",
    summary: "A selector compares a label with a value that no label can have.",
    explanation: "Label values hold only letters, digits, `-`, `_` and `.`. A selector has no wildcards and no \
                  comma-separated lists, so `app == 'web-*'` and `app == 'web,api'` parse and match nothing, and with \
                  `!=` they match everything. Use `starts with`, `ends with`, `contains`, or `in {'web', 'api'}`.",
    fires: manifest!("NetworkPolicy", "web", "selector: app == 'web-*'"),
    passes: manifest!("NetworkPolicy", "web", "selector: app starts with 'web-'"),
    check: Check::Resource(EVERY_KIND, impossible_label_value),
    ..LINT
};

fn impossible_label_value(resource: &Resource, report: &mut Report) {
    for selector in &resource.selectors {
        let Some(value) = selector.parsed.as_ref().ok().and_then(first_impossible_value) else { continue };
        let start = selector.text.find(value).unwrap_or_default();
        report
            .add(resource.document, &selector.field, format!("no label can have the value {}", quoted(value)))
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
