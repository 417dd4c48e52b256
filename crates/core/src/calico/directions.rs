//! The directions of traffic that a policy governs.

use std::fmt;

use serde_json::Value;

use crate::calico::field::lookup_or_null as get;
use crate::calico::kind::{Kind, STORAGE_API};

/// A direction, as the pod sees it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Direction {
    /// Connections to the pod.
    Ingress,
    /// Connections from the pod.
    Egress,
}

impl Direction {
    /// Both directions.
    pub const BOTH: [Self; 2] = [Self::Ingress, Self::Egress];

    /// The key of a policy's rules for this direction.
    pub fn key(self) -> &'static str {
        if self == Self::Ingress { "ingress" } else { "egress" }
    }

    /// The end of a connection that the pod is, and the one that its peer is, given the source and the destination.
    #[doc(hidden)]
    pub fn own_and_peer<T>(self, source: T, destination: T) -> (T, T) {
        if self == Self::Ingress { (destination, source) } else { (source, destination) }
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.key())
    }
}

/// Which of a policy's rule lists take effect. In a governed direction, what no rule allows is denied.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Directions {
    /// Traffic to the selected endpoints.
    pub ingress: bool,
    /// Traffic from them.
    pub egress: bool,
}

impl Directions {
    /// Of a policy of any kind. One that is written straight to Calico's storage group gets no `types` filled in.
    pub fn of(policy: &Value) -> Self {
        let (spec, api_version) = (get(policy, "spec"), get(policy, "apiVersion"));
        if get(policy, "kind") == Kind::StagedKubernetesNetworkPolicy.name() || api_version == "networking.k8s.io/v1" {
            Self::of_kubernetes(spec)
        } else if api_version == STORAGE_API {
            Self::of_stored(spec)
        } else {
            Self::of_written(spec)
        }
    }

    /// Of a Calico policy that is written through Calico's API, which derives absent `types` from the rules.
    pub fn of_written(spec: &Value) -> Self {
        let has_egress = has_items(get(spec, "egress"));
        let derived = Self { ingress: has_items(get(spec, "ingress")) || !has_egress, egress: has_egress };
        Self::listed(get(spec, "types")).unwrap_or(derived)
    }

    /// Of a Calico policy as it is stored. Felix enforces one without `types` in both directions.
    pub fn of_stored(spec: &Value) -> Self {
        Self::listed(get(spec, "types")).unwrap_or(Self { ingress: true, egress: true })
    }

    /// Of a Kubernetes NetworkPolicy, which without `policyTypes` always governs ingress.
    fn of_kubernetes(spec: &Value) -> Self {
        Self::listed(get(spec, "policyTypes")).unwrap_or(Self { ingress: true, egress: has_items(get(spec, "egress")) })
    }

    /// Whether `direction` is governed.
    pub fn contains(self, direction: Direction) -> bool {
        if direction == Direction::Ingress { self.ingress } else { self.egress }
    }

    /// The directions as a value for `types` or `policyTypes`.
    pub fn to_value(self) -> Value {
        [self.ingress.then_some("Ingress"), self.egress.then_some("Egress")].into_iter().flatten().collect()
    }

    fn listed(types: &Value) -> Option<Self> {
        let types = types.as_array().filter(|types| !types.is_empty())?;
        let lists = |name: &str| types.iter().any(|listed| listed == name);
        Some(Self { ingress: lists("Ingress"), egress: lists("Egress") })
    }
}

fn has_items(list: &Value) -> bool {
    list.as_array().is_some_and(|items| !items.is_empty())
}
