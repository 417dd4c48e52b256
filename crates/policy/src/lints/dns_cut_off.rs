//! Egress policies that leave their pods without DNS.

use calicogen_core::codes::verdicts::DNS_CUT_OFF;
use calicogen_core::selector::Selector;
use calicogen_core::{Path, Report};

use super::context::Context;
use super::essential_traffic::{Effect, EssentialTraffic, cluster_dns};
use super::log_only::only_logs;
use super::shadowing::is_catch_all;
use crate::model::TierEnd;
use crate::objects::{Action, Direction, Policy, PolicyKind, rule_path};

pub(super) fn check(context: &Context<'_>, report: &mut Report) {
    let server = cluster_dns();
    let dns = EssentialTraffic::dns(context.state, Direction::Egress, &server);
    let effects: Vec<Effect> = context.order.policies.iter().map(|ordered| dns.effect(&ordered.policy)).collect();
    let may_help = |number: &usize| matches!(effects[*number], Effect::MayAllow | Effect::MayPass);
    let allowing = context.subjects.by_namespace(context.for_pods().map(|(number, _)| number).filter(may_help));

    for (number, policy) in context.for_pods().filter(|(_, policy)| policy.governs(Direction::Egress)) {
        let (path, falls_through) = match effects[number] {
            Effect::Denies(position) => (rule_path(Direction::Egress, position), false),
            Effect::Nothing if context.tier_end(number) == TierEnd::Deny => (Path::parse(egress_field(policy)), true),
            _ => continue,
        };
        let helps = |other: usize| {
            let same_tier = context.tier(other) == context.tier(number);
            let is_met = other < number || (falls_through && same_tier) || context.tier_end(other) == TierEnd::Unknown;
            is_met && (same_tier || effects[other] == Effect::MayAllow)
        };
        let is_for_the_server =
            policy.key.name.namespace().is_some() && policy.subject.matches(&context.state.pod_identity(&server));
        // `system-pods-cut-off` and `log-only-policy` name these faults better.
        let is_another_fault = is_for_the_server || only_logs(policy, Direction::Egress);
        if is_another_fault || isolates_on_purpose(policy) || is_for_hosts(context, policy) {
            continue;
        }
        if !context.subjects.may_overlap(number, &allowing, helps) {
            let message = "the selected pods cannot resolve names: no policy allows their egress to DNS".to_owned();
            context
                .raise(report, &DNS_CUT_OFF, policy, path, message)
                .help("allow UDP and TCP port 53 to the pods `k8s-app == 'kube-dns'` in the namespace kube-system");
        }
    }
}

fn egress_field(policy: &Policy) -> &'static str {
    match policy.key.kind {
        _ if !policy.rules(Direction::Egress).is_empty() => "spec.egress",
        PolicyKind::Kubernetes => "spec.policyTypes",
        _ => "spec.types",
    }
}

/// A policy that picks some pods by their labels and denies them everything is a quarantine.
fn isolates_on_purpose(policy: &Policy) -> bool {
    let rules = policy.rules(Direction::Egress);
    let picks_pods = policy.subject.labels.as_ref().is_some_and(|labels| **labels != Selector::All);
    let allows_nothing = rules.iter().all(|rule| matches!(rule.action, Action::Deny | Action::Log));
    picks_pods && allows_nothing && rules.last().is_none_or(is_catch_all)
}

/// A host's DNS queries are among the failsafe ports. Its labels come from its node, so they tend to say so.
fn is_for_hosts(context: &Context<'_>, policy: &Policy) -> bool {
    let subject = &policy.subject;
    let needs_a_label = subject.labels.as_ref().is_some_and(|labels| !labels.matches(&|_| None));
    let is_node_label = |key: &str| key.starts_with("kubernetes.io/") || key.contains("node") || key.contains("host");
    subject.scope.is_none()
        && needs_a_label
        && (policy.applies_on_forward || subject.reads(is_node_label) || context.state.has_host_matching(subject))
}
