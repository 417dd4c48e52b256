//! BGPFilter.

use super::{CRD_ERROR, LINT};
use crate::check::{Check, Report, Resource, Rule};
use crate::kind::Kind;
use crate::release::{Release, Releases};

pub(super) const RULES: &[&Rule] = &[&FILTER_INCOMPLETE_MATCH, &FILTER_OPERATIONS_ON_REJECT, &FILTER_LENGTHS_REVERSED];

const FILTERS: &[Kind] = &[Kind::BGPFilter];
/// The rules of all four lists.
const FILTER_RULES: &[&str] = &["*[]"];

const FILTER_INCOMPLETE_MATCH: Rule = Rule {
    code: "filter-incomplete-match",
    summary: "A filter rule has `cidr` without `matchOperator`, or `matchOperator` or `prefixLength` without `cidr`.",
    explanation: "`matchOperator` says how a route is compared with `cidr`, and `prefixLength` narrows that match. To \
                  match on the length alone, use `0.0.0.0/0` or `::/0` with `In`.",
    fires: manifest!("BGPFilter", "edge", "exportV4:", "  - {action: Accept, cidr: 10.48.0.0/16}"),
    passes: manifest!("BGPFilter", "edge", "exportV4:", "  - {action: Accept, cidr: 10.48.0.0/16, matchOperator: In}"),
    check: Check::Resource(FILTERS, filter_incomplete_match),
    ..CRD_ERROR
};

fn filter_incomplete_match(resource: &Resource, report: &mut Report) {
    for rule in resource.fields(FILTER_RULES) {
        let [cidr, operator, length] = ["cidr", "matchOperator", "prefixLength"].map(|key| rule.get(key));
        let (missing, needed_by, help) = match (cidr.is_set(), operator.is_set()) {
            (true, false) => (&operator, &cidr, "`In` matches the range and all within it, `Equal` the range itself"),
            (false, true) => (&cidr, &operator, "add the range to compare routes with"),
            (false, false) if length.is_present() => (&cidr, &length, "add a `cidr` and `matchOperator: In`"),
            _ => continue,
        };
        report
            .add(
                resource.document,
                missing,
                format!("a filter rule with `{}` needs `{}`", needed_by.name(), missing.name()),
            )
            .layer(resource.crd_since(Release::V3_32))
            .help(help);
    }
}

const FILTER_OPERATIONS_ON_REJECT: Rule = Rule {
    code: "filter-operations-on-reject",
    releases: Releases::since(Release::V3_32),
    summary: "A filter rule that rejects routes has `operations`.",
    explanation: "Operations change a route on its way through, and a rejected route goes nowhere.",
    fires: manifest!(
        "BGPFilter",
        "edge",
        "importV4:",
        "  - {action: Reject, operations: [{setPriority: {value: 100}}]}"
    ),
    passes: manifest!(
        "BGPFilter",
        "edge",
        "importV4:",
        "  - {action: Accept, operations: [{setPriority: {value: 100}}]}"
    ),
    check: Check::Resource(FILTERS, filter_operations_on_reject),
    ..CRD_ERROR
};

fn filter_operations_on_reject(resource: &Resource, report: &mut Report) {
    for rule in resource.fields(FILTER_RULES) {
        let (action, operations) = (rule.get("action"), rule.get("operations"));
        if operations.is_set() && action.is("Reject") {
            report
                .add(resource.document, &operations, "`operations` need `action: Accept`")
                .label(resource.document.place(&action), "this rule rejects its routes");
        }
    }
}

const FILTER_LENGTHS_REVERSED: Rule = Rule {
    code: "filter-lengths-reversed",
    summary: "A filter rule's `prefixLength` has a `min` above its `max`.",
    explanation: "No route has such a length. Both are prefix lengths, so `min` is the smaller number and the larger \
                  network.",
    fires: manifest!(
        "BGPFilter",
        "edge",
        "exportV4:",
        "  - {action: Accept, cidr: 10.0.0.0/8, matchOperator: In, prefixLength: {min: 26, max: 16}}"
    ),
    passes: manifest!(
        "BGPFilter",
        "edge",
        "exportV4:",
        "  - {action: Accept, cidr: 10.0.0.0/8, matchOperator: In, prefixLength: {min: 16, max: 26}}"
    ),
    check: Check::Resource(FILTERS, filter_lengths_reversed),
    ..LINT
};

fn filter_lengths_reversed(resource: &Resource, report: &mut Report) {
    for lengths in resource.fields(&["*[].prefixLength"]) {
        if let (Some(min), Some(max)) = (lengths.get("min").as_i64(), lengths.get("max").as_i64())
            && min > max
        {
            report
                .add(resource.document, &lengths, format!("no prefix length is at least {min} and at most {max}"))
                .help("swap `min` and `max`");
        }
    }
}
