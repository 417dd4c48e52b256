//! Policies that keep the cluster's own pods from their work.

use calicogen_core::codes::verdicts::SYSTEM_PODS_CUT_OFF;
use calicogen_core::wording::listed;
use calicogen_core::{Kind, Release, Report};

use super::context::{Context, subject_path};
use super::essential_traffic::{Effect, EssentialTraffic, cluster_dns, selects, standard_pod};
use super::log_only::only_logs;
use crate::group::sorted_groups;
use crate::model::TierEnd;
use crate::objects::{Direction, Name, Pod, PolicyKind};

pub(super) fn check(context: &Context<'_>, report: &mut Report) {
    let state = context.state;
    let (server, client) = (cluster_dns(), Pod::new(Name::new("default", "client")));
    let controllers = standard_pod("calico-system", "calico-kube-controllers", "calico-kube-controllers");
    let queries = || EssentialTraffic::dns(state, Direction::Ingress, &client);
    // NodeLocal DNSCache asks CoreDNS over TCP.
    let has_cache = state.pods_and_templates().any(|pod| pod.labels.get("k8s-app") == Some("node-local-dns"));
    let serves_cache = has_cache && blocking_policy(context, &server, &queries().over_tcp()).is_none();
    let mut needs = vec![
        (&server, if serves_cache { queries().over_tcp() } else { queries() }, "CoreDNS accepts no queries"),
        (&server, EssentialTraffic::api_server(state), "CoreDNS cannot reach the API server"),
    ];
    // Since 3.32 the operator protects its own pods in an earlier tier.
    if state.settings.release < Release::V3_32 && context.project.of_kind(Kind::Installation).next().is_some() {
        let consequence = "calico-kube-controllers cannot reach the API server";
        needs.push((&controllers, EssentialTraffic::api_server(state), consequence));
    }
    let blocked =
        needs.iter().filter_map(|(pod, traffic, words)| Some((blocking_policy(context, pod, traffic)?, words)));
    for (number, consequences) in sorted_groups(blocked) {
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

/// The policy because of which a pod is sure to lose some essential traffic.
fn blocking_policy(context: &Context<'_>, pod: &Pod, traffic: &EssentialTraffic<'_>) -> Option<usize> {
    let identity = context.state.pod_identity(pod);
    let governing = context.for_pods().filter(|(_, policy)| policy.governs(traffic.direction));
    // Each with whether it is sure to select the pod.
    let selecting: Vec<(usize, bool)> = governing
        .map(|(number, policy)| (number, selects(&policy.subject, &identity)))
        .filter_map(|(number, selects)| (selects != Some(false)).then_some((number, selects.is_some())))
        .collect();
    let effect = |number: usize| traffic.effect(context.order.policy(number));
    let may_allow_first = |number| context.tier_end(number) == TierEnd::Unknown && effect(number) == Effect::MayAllow;
    if selecting.iter().any(|&(number, _)| may_allow_first(number)) {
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
            return Some(number).filter(|_| !only_logs(context.order.policy(number), traffic.direction));
        }
    }
    None
}
