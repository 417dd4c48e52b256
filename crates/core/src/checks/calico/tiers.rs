//! Tier, and the tiers that Calico makes itself.

use crate::calico::Resource;
use crate::calico::kind::Kind;
use crate::calico::tiers::{BuiltIn, DEFAULT_ORDER, Tier, built_in};
use crate::checks::check::{Check, Reporter};
use crate::codes::{Release, policies as codes};

pub(super) const CHECKS: &[Check] =
    &[Check::resource(&codes::BUILT_IN_TIER_CHANGED, &[Kind::Tier], built_in_tier_changed)];

fn built_in_tier_changed(tier: &Resource, report: &mut Reporter) {
    let name = tier.document.name();
    let Some(&BuiltIn { order, default_action: action, .. }) = built_in(tier.release).find(|known| known.name == name)
    else {
        return;
    };
    let help = "Calico makes this tier itself: leave it out, or give yours another name";

    let written = Tier::of(&tier.spec);
    // Calico fills in the order before it checks; the CRD does not.
    let default_order = (tier.release < Release::V3_33).then_some(DEFAULT_ORDER);
    if written.order.or(default_order) != Some(order) {
        report
            .add("spec.order", format!("the tier `{name}` must have `order: {order}`"))
            .layer(tier.crd_since(Release::V3_33))
            .help(help);
    }
    if tier.release >= Release::V3_32 && written.default_action != action {
        report.add("spec.defaultAction", format!("the tier `{name}` must have `defaultAction: {action}`")).help(help);
    }
}
