//! BGPFilter.

use crate::calico::Resource;
use crate::calico::kind::Kind;
use crate::checks::check::{Check, Reporter};
use crate::codes::{Release, bgp as codes};

pub(super) const CHECKS: &[Check] = &[
    Check::resource(&codes::FILTER_INCOMPLETE_MATCH, FILTERS, filter_incomplete_match),
    Check::resource(&codes::FILTER_OPERATIONS_ON_REJECT, FILTERS, filter_operations_on_reject),
    Check::resource(&codes::FILTER_LENGTHS_REVERSED, FILTERS, filter_lengths_reversed),
];

const FILTERS: &[Kind] = &[Kind::BGPFilter];
/// The rules of all four lists.
const FILTER_RULES: &[&str] = &["*[]"];

fn filter_incomplete_match(resource: &Resource, report: &mut Reporter) {
    for rule in resource.fields(FILTER_RULES) {
        let [cidr, operator, length] = ["cidr", "matchOperator", "prefixLength"].map(|key| rule.get(key));
        let (missing, needed_by, help) = match (cidr.is_set(), operator.is_set()) {
            (true, false) => (&operator, &cidr, "`In` matches the range and all within it, `Equal` the range itself"),
            (false, true) => (&cidr, &operator, "add the range to compare routes with"),
            (false, false) if length.is_present() => (&cidr, &length, "add a `cidr` and `matchOperator: In`"),
            _ => continue,
        };
        report
            .add(missing, format!("a filter rule with `{}` needs `{}`", needed_by.name(), missing.name()))
            .layer(resource.crd_since(Release::V3_32))
            .help(help);
    }
}

fn filter_operations_on_reject(resource: &Resource, report: &mut Reporter) {
    for rule in resource.fields(FILTER_RULES) {
        let (action, operations) = (rule.get("action"), rule.get("operations"));
        if operations.is_set() && action.is("Reject") {
            report
                .add(&operations, "`operations` need `action: Accept`")
                .label_field(&action, "this rule rejects its routes");
        }
    }
}

fn filter_lengths_reversed(resource: &Resource, report: &mut Reporter) {
    for lengths in resource.fields(&["*[].prefixLength"]) {
        if let (Some(min), Some(max)) = (lengths.get("min").as_i64(), lengths.get("max").as_i64())
            && min > max
        {
            report
                .add(&lengths, format!("no prefix length is at least {min} and at most {max}"))
                .help("swap `min` and `max`");
        }
    }
}
