//! Tier, and the tiers that Calico makes itself.

use super::CRD_ERROR;
use crate::calico::tiers::{BuiltIn, DEFAULT_ORDER, built_in};
use crate::check::{Check, Report, Resource, Rule};
use crate::kind::Kind;
use crate::release::Release;

pub(super) const RULES: &[&Rule] = &[&BUILT_IN_TIER_CHANGED];

const BUILT_IN_TIER_CHANGED: Rule = Rule {
    code: "built-in-tier-changed",
    summary: "A built-in tier has another order or default action than its fixed one.",
    explanation: "`kube-admin` has order 1000 and action Pass, `default` 1000000 and Deny, `kube-baseline` 10000000 \
                  and Pass. Up to 3.31 the outer two are `adminnetworkpolicy` and `baselineadminnetworkpolicy`, and \
                  only the orders are checked. Calico makes these tiers itself, so they can be left out.",
    fires: manifest!("Tier", "default", "order: 100"),
    passes: manifest!("Tier", "default", "order: 1000000"),
    check: Check::Resource(&[Kind::Tier], built_in_tier_changed),
    ..CRD_ERROR
};

fn built_in_tier_changed(tier: &Resource, report: &mut Report) {
    let name = tier.document.name();
    let Some(&BuiltIn { order, default_action: action, .. }) = built_in(tier.release).find(|known| known.name == name)
    else {
        return;
    };
    let help = "Calico makes this tier itself: leave it out, or give yours another name";

    let written_order = tier.spec.get("order");
    // Calico fills in the order before it checks; the CRD does not.
    let default_order = (tier.release < Release::V3_33).then_some(DEFAULT_ORDER);
    if written_order.as_f64().or(default_order) != Some(order) {
        report
            .add(tier.document, &written_order, format!("the tier `{name}` must have `order: {order}`"))
            .layer(tier.crd_since(Release::V3_33))
            .help(help);
    }
    let written_action = tier.spec.get("defaultAction");
    if tier.release >= Release::V3_32 && written_action.as_str().unwrap_or("Deny") != action {
        report
            .add(tier.document, &written_action, format!("the tier `{name}` must have `defaultAction: {action}`"))
            .help(help);
    }
}
