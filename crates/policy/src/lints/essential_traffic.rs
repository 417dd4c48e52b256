//! Connections that a cluster cannot do without, and what a policy does to them. Whatever may allow them is
//! taken to, so that the lints raise no false alarm.

use calicogen_core::net::Protocol;

use crate::model::Index;
use crate::objects::{
    API_SERVER_PORT, Action, Direction, Identity, Name, Pod, Policy, Rule, Selection, Side, State, keys, reads,
};
use crate::sets::reserved::RFC_1918;
use crate::sets::{Addresses, Families, Traffic};

/// A pod that most clusters have, whether or not the input shows it.
pub(super) fn standard_pod(namespace: &str, app: &str, account: &str) -> Pod {
    let labels = [("k8s-app", app)].into_iter().collect();
    Pod { labels, service_account: account.into(), ..Pod::new(Name::new(namespace, app)) }
}

pub(super) fn cluster_dns() -> Pod {
    standard_pod("kube-system", "kube-dns", "coredns")
}

/// Whether `selection` selects the pod; `None` if that depends on labels of a namespace or account outside the input.
pub(super) fn selects(selection: &Selection, pod: &Identity<'_>) -> Option<bool> {
    let is_unknown = |key: &str| {
        (key.starts_with(keys::NAMESPACE_PREFIX) && pod.namespace_labels.is_none())
            || (key.starts_with(keys::ACCOUNT_PREFIX) && pod.account_labels.is_none())
    };
    let mut selects = Some(true);
    for term in selection.terms() {
        if reads(term, is_unknown) {
            selects = None;
        } else if !term.matches(&|key| pod.label(key)) {
            return Some(false);
        }
    }
    selects
}

/// What a policy's rules do to some [`EssentialTraffic`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    MayAllow,
    MayPass,
    /// The rule at this position is sure to deny it.
    Denies(usize),
    Nothing,
}

/// A connection between a pod and one peer.
pub(super) struct EssentialTraffic<'a> {
    pub(super) direction: Direction,
    /// The peer, if it is a pod.
    peer: Option<Identity<'a>>,
    /// The addresses that the peer most likely has.
    peer_ranges: Addresses,
    /// The network sets and hosts that may hold the peer's address, so that selecting them selects the peer.
    objects_at_peer: Index<'a>,
    protocol: Protocol,
    /// The usual port, and the one that some distributions use.
    ports: [u16; 2],
    /// A word in the name of the Service or of the port.
    word: &'static str,
}

impl<'a> EssentialTraffic<'a> {
    pub(super) fn dns(state: &'a State, direction: Direction, peer: &'a Pod) -> Self {
        let peer_ranges = match &state.settings.pod_ranges {
            // Pods are then taken to be in the ranges that a rule for "only the internet" leaves out.
            pools if pools.is_empty() => Addresses::of_cidrs(&RFC_1918).union(&Addresses::of_cidrs(&["fc00::/7"])),
            pools => pools.clone(),
        };
        let sets = state.network_sets.values().filter(|set| set.addresses.overlaps(&peer_ranges));
        Self {
            direction,
            peer: Some(state.pod_identity(peer)),
            objects_at_peer: Index::new(sets.map(|set| state.identity(&set.name, &set.labels)).collect()),
            peer_ranges,
            protocol: Protocol::UDP,
            ports: [53, 5353],
            word: "dns",
        }
    }

    pub(super) fn over_tcp(self) -> Self {
        Self { protocol: Protocol::TCP, ..self }
    }

    pub(super) fn api_server(state: &'a State) -> Self {
        let sets = state.network_sets.values().map(|set| state.identity(&set.name, &set.labels));
        let hosts = state.hosts.values().map(|host| state.identity(&host.name, &host.labels));
        Self {
            direction: Direction::Egress,
            peer: None,
            peer_ranges: Families::BOTH.addresses(),
            objects_at_peer: Index::new(sets.chain(hosts).collect()),
            protocol: Protocol::TCP,
            ports: [API_SERVER_PORT, 443],
            word: "kubernetes",
        }
    }

    pub(super) fn effect(&self, policy: &Policy) -> Effect {
        let effect = |rule: &Rule| match rule.action {
            Action::Allow if self.may_match(rule) => Some(Effect::MayAllow),
            Action::Pass if self.may_match(rule) => Some(Effect::MayPass),
            Action::Deny if self.must_match(rule) => Some(Effect::Denies(rule.position)),
            _ => None,
        };
        policy.rules(self.direction).iter().find_map(effect).unwrap_or(Effect::Nothing)
    }

    fn may_match(&self, rule: &Rule) -> bool {
        let ports = rule.destination.ports.as_deref();
        if ports.is_some_and(|ports| ports.names.iter().any(|name| name.contains(self.word))) {
            return true;
        }
        let has = |port| rule.matches_port(&Traffic::port(self.protocol, port));
        // A rule that names the very port is meant for it, wherever the server may be.
        let names_the_port = self.ports.into_iter().any(|port| has(port) && !has(port + 1));
        (names_the_port && self.peer.is_some())
            || ((names_the_port || has(self.ports[0])) && self.may_be_peer(rule.peer(self.direction)))
    }

    fn may_be_peer(&self, side: &Side) -> bool {
        side.service.as_ref().is_none_or(|service| service.name.contains(self.word))
            && side.nets.as_ref().is_none_or(|nets| nets.overlaps(&self.peer_ranges))
            && side.selection.as_ref().is_none_or(|selection| self.may_select_peer(selection))
    }

    fn may_select_peer(&self, selection: &Selection) -> bool {
        let may_select = match &self.peer {
            Some(pod) => selects(selection, pod) != Some(false),
            // A global network set or a host endpoint need not be in the input.
            None => selection.scope.as_ref().is_some_and(|scope| scope.matches(&|_| None)),
        };
        may_select || !self.objects_at_peer.select(selection).is_empty()
    }

    fn must_match(&self, rule: &Rule) -> bool {
        let (own, peer) = self.direction.own_and_peer(&rule.source, &rule.destination);
        let is_peer = |selection: &Selection| self.peer.is_some_and(|peer| selects(selection, &peer) == Some(true));
        rule.traffic.covers(&Traffic::port(self.protocol, self.ports[0]))
            && rule.doubt().is_none()
            && rule.families == Families::BOTH
            && own.is_any()
            && Side { selection: None, ..peer.clone() }.is_any()
            && peer.selection.as_ref().is_none_or(is_peer)
    }
}
