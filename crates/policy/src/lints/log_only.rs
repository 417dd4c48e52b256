//! Policies that are meant to watch, and drop.

use calicogen_core::codes::verdicts::LOG_ONLY_POLICY;
use calicogen_core::{Path, Report};

use super::context::Context;
use crate::model::TierEnd;
use crate::objects::{Action, Direction, Policy};

pub(super) fn only_logs(policy: &Policy, direction: Direction) -> bool {
    let rules = policy.rules(direction);
    !rules.is_empty() && rules.iter().all(|rule| rule.action == Action::Log)
}

pub(super) fn check(context: &Context<'_>, report: &mut Report) {
    for (number, policy) in context.for_pods().filter(|&(number, _)| context.tier_end(number) == TierEnd::Deny) {
        for direction in Direction::BOTH.into_iter().filter(|&direction| only_logs(policy, direction)) {
            // Where another policy has the tier decide for these pods anyway, the Log changes nothing.
            let decides = |other: usize| {
                let policy = context.order.policy(other);
                policy.governs(direction) && !only_logs(policy, direction)
            };
            if context.subjects.covering(number).first(context.in_tier_of(number), decides).is_none() {
                let message = format!("the policy only logs, so its pods' {direction} is logged and then dropped");
                context
                    .raise(report, &LOG_ONLY_POLICY, policy, Path::parse("spec").join(direction.key()), message)
                    .help("add `- action: Allow` after the Log, or `- action: Deny` if dropping is meant");
            }
        }
    }
}
