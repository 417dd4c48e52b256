//! Policies that cut pods off from DNS, or the cluster's own pods off from their work.

use std::collections::BTreeMap;

use calicogen_core::check::{Report, Rule};
use calicogen_core::selector::Selector;
use calicogen_core::wording::listed;
use calicogen_core::{Kind, Path, Release};

use super::lifeline::{Effect, Lifeline, cluster_dns, selects, standard_pod};
use super::log_only::only_logs;
use super::unreachable::is_catch_all;
use super::{Context, LINT, subject_path};
use crate::model::TierEnd;
use crate::objects::{Action, Direction, Name, Pod, Policy, PolicyKind, rule_path};

pub(crate) const DNS_CUT_OFF: Rule = Rule {
    code: "dns-cut-off",
    check: calicogen_core::check::Check::Project(crate::rules::check),
    summary: "A policy restricts egress, and no policy lets its pods reach DNS.",
    explanation: "The first egress policy on a pod denies all that no rule allows, so the pod can no longer resolve \
                  the names of the very services that it may reach. Allow port 53, over UDP and TCP, in this policy \
                  or in one that selects the same pods. A policy that isolates some pods altogether is left alone.",
    fires: "\
network_policies:
  shop/api:
    selector: {app: api}
    egress:
      - {action: Allow, destination: {selector: {app: db}}, ports: [5432]}
",
    passes: "\
network_policies:
  shop/api:
    selector: {app: api}
    egress:
      - {action: Allow, destination: {selector: {app: db}}, ports: [5432]}
      - action: Allow
        destination:
          namespaceSelector: {kubernetes.io/metadata.name: kube-system}
          selector: {k8s-app: kube-dns}
        ports: [53/UDP, 53/TCP]
",
    ..LINT
};

pub(crate) const SYSTEM_PODS_CUT_OFF: Rule = Rule {
    code: "system-pods-cut-off",
    summary: "A policy also selects the cluster's own pods, and denies what they need.",
    explanation: "A global policy applies in every namespace unless it says otherwise. If CoreDNS accepts no queries \
                  or cannot reach the API server, names stop resolving in the whole cluster, even for pods whose \
                  egress to it is allowed. Leave the system namespaces out with a `namespaceSelector`.",
    fires: "\
global_network_policies:
  default-deny:
    selector: all()
    types: [Ingress]
",
    passes: "\
global_network_policies:
  default-deny:
    namespace_selector: kubernetes.io/metadata.name not in {'kube-system', 'calico-system'}
    types: [Ingress]
",
    ..LINT
};

pub(super) fn check_dns(context: &Context<'_>, report: &mut Report) {
    let server = cluster_dns();
    let dns = Lifeline::dns(context.state, Direction::Egress, &server);
    let effects: Vec<Effect> = context.order.policies.iter().map(|placed| dns.effect(&placed.policy)).collect();
    let may_help = |number: &usize| matches!(effects[*number], Effect::MayAllow | Effect::MayPass);
    let helpers = context.subjects.shelve(context.for_pods().map(|(number, _)| number).filter(may_help));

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
        let is_another_fault = is_for_the_server || only_logs(policy, Direction::Egress);
        if is_another_fault || isolates_on_purpose(policy) || is_for_hosts(context, policy) {
            continue;
        }
        if !context.subjects.may_overlap(number, &helpers, helps) {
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
    let (state, subject) = (context.state, &policy.subject);
    let needs_a_label = subject.labels.as_ref().is_some_and(|labels| !labels.matches(&|_| None));
    let is_node_label = |key: &str| key.starts_with("kubernetes.io/") || key.contains("node") || key.contains("host");
    let selects_a_host = || state.hosts.values().any(|host| subject.matches(&state.identity(&host.name, &host.labels)));
    subject.scope.is_none()
        && needs_a_label
        && (policy.applies_on_forward || subject.reads(is_node_label) || selects_a_host())
}

pub(super) fn check_system_pods(context: &Context<'_>, report: &mut Report) {
    let state = context.state;
    let (server, client) = (cluster_dns(), Pod::new(Name::new("default", "client")));
    let controllers = standard_pod("calico-system", "calico-kube-controllers", "calico-kube-controllers");
    let mut needs = vec![
        (&server, Lifeline::dns(state, Direction::Ingress, &client), "CoreDNS accepts no queries"),
        (&server, Lifeline::api_server(state), "CoreDNS cannot reach the API server"),
    ];
    // Since 3.32 the operator protects its own pods in an earlier tier.
    if state.settings.release < Release::V3_32 && context.project.of_kind(Kind::Installation).next().is_some() {
        needs.push((&controllers, Lifeline::api_server(state), "calico-kube-controllers cannot reach the API server"));
    }
    let mut harm: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
    for (pod, lifeline, consequence) in &needs {
        if let Some(culprit) = culprit(context, pod, lifeline) {
            harm.entry(culprit).or_default().push(consequence);
        }
    }
    for (number, consequences) in harm {
        let policy = context.order.policy(number);
        let help = match policy.key.kind {
            PolicyKind::Global => {
                "add `namespaceSelector: kubernetes.io/metadata.name not in {'kube-system', 'calico-system'}`"
            }
            _ => "leave these pods out, or allow what they need",
        };
        let message = format!("the policy selects the cluster's own pods: {}", listed(consequences, "and"));
        context.raise(report, &SYSTEM_PODS_CUT_OFF, policy, subject_path(policy), message).help(help);
    }
}

/// The policy because of which a pod is sure to lose a lifeline.
fn culprit(context: &Context<'_>, pod: &Pod, lifeline: &Lifeline<'_>) -> Option<usize> {
    let identity = context.state.pod_identity(pod);
    let governing = context.for_pods().filter(|(_, policy)| policy.governs(lifeline.direction));
    let selecting: Vec<(usize, bool)> = governing
        .map(|(number, policy)| (number, selects(&policy.subject, &identity)))
        .filter_map(|(number, selects)| (selects != Some(false)).then_some((number, selects.is_some())))
        .collect();
    let effect = |number: usize| lifeline.effect(context.order.policy(number));
    if selecting
        .iter()
        .any(|&(number, _)| context.tier_end(number) == TierEnd::Unknown && effect(number) == Effect::MayAllow)
    {
        return None;
    }
    'tiers: for tier in selecting.chunk_by(|a, b| context.tier(a.0) == context.tier(b.0)) {
        for &(number, is_sure) in tier {
            match effect(number) {
                Effect::MayAllow => return None,
                Effect::MayPass => continue 'tiers,
                Effect::Denies(_) if is_sure => return Some(number),
                _ => {}
            }
        }
        let closing = tier.iter().find(|&&(number, is_sure)| is_sure && context.tier_end(number) == TierEnd::Deny);
        if let Some(&(number, _)) = closing {
            return Some(number).filter(|_| !only_logs(context.order.policy(number), lifeline.direction));
        }
    }
    None
}
