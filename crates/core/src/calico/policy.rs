//! A Calico policy, enforced or staged. See api/pkg/apis/projectcalico/v3/globalnetworkpolicy.go and its siblings.

use serde_json::Value;

use super::directions::{Direction, Directions};
use super::field::{Field, lookup_or_null};
use super::kind::CALICO_API;
use super::policy_rule::PolicyRule;
use super::selector::Selector;
use super::selector_field::ParsedSelector;
use super::tiers::tier_of;
use crate::codes::Release;

/// The settings of a policy, from a document or from a cluster.
#[derive(Debug, Clone, Copy)]
pub struct Policy<'a> {
    object: &'a Value,
    spec: &'a Value,
}

/// The options that make a host endpoint apply a global policy earlier in the packet's path than usual.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HostOption {
    /// Before destination NAT.
    PreDnat,
    /// Before connection tracking.
    DoNotTrack,
}

impl HostOption {
    /// The field of `spec` that turns it on.
    pub fn key(self) -> &'static str {
        match self {
            Self::PreDnat => "preDNAT",
            Self::DoNotTrack => "doNotTrack",
        }
    }
}

impl<'a> Policy<'a> {
    /// The policy that `object` is.
    pub fn of(object: &'a Value) -> Self {
        Self { object, spec: lookup_or_null(object, "spec") }
    }

    /// The name of its tier.
    pub fn tier(self) -> &'a str {
        tier_of(self.object)
    }

    /// Its place in the tier. A policy without one comes last.
    pub fn order(self) -> Option<f64> {
        self.setting("order").as_f64()
    }

    /// The directions that it governs.
    pub fn directions(self) -> Directions {
        Directions::of(self.object)
    }

    /// Whether it previews the removal of the enforced policy of the same name.
    pub fn is_staged_deletion(self) -> bool {
        self.setting("stagedAction") == "Delete"
    }

    /// Whether it leaves `types` to whoever stores it. A staged deletion has none.
    pub fn lacks_types(self) -> bool {
        self.setting("types").as_array().is_none_or(Vec::is_empty) && !self.is_staged_deletion()
    }

    /// The directions that it governs or not, depending on how it is written to the cluster. For a policy without
    /// `types`, calicoctl and the API server look for rules, and the native CRDs of 3.32 for the keys `ingress` and
    /// `egress`. See api/admission/networkpolicy.mutatingadmissionpolicy.yaml.
    pub fn ambiguous_directions(self, release: Release) -> Directions {
        let is_left_open = self.setting("types").is_null()
            && release >= Release::V3_32
            && !self.is_staged_deletion()
            && lookup_or_null(self.object, "apiVersion") == CALICO_API;
        let [has_ingress, has_egress] = ["ingress", "egress"].map(|key| self.setting(key).is_array());
        let by_rules = self.directions();
        Directions {
            ingress: is_left_open && by_rules.ingress != (has_ingress || !has_egress),
            egress: is_left_open && by_rules.egress != has_egress,
        }
    }

    /// `preDNAT` or `doNotTrack`, if one is on.
    pub fn host_option(self) -> Option<HostOption> {
        [HostOption::PreDnat, HostOption::DoNotTrack].into_iter().find(|option| self.setting(option.key()) == true)
    }

    /// Whether a host also applies it to the packets that it forwards.
    pub fn applies_on_forward(self) -> bool {
        self.setting("applyOnForward") == true
    }

    /// Whether its `selector` is absent or `all()`.
    pub fn selects_all(self) -> bool {
        Selector::parse(self.setting("selector").as_str().unwrap_or_default()) == Ok(Selector::All)
    }

    /// Parses the rules that are written for a direction, whether or not the policy governs it.
    pub fn parse_rules(self, direction: Direction) -> impl ExactSizeIterator<Item = PolicyRule<'a>> {
        let list = Field::root(self.object).child("spec", self.spec).get(direction.key());
        list.items().map(move |rule| PolicyRule::parse(rule, direction))
    }

    fn setting(self, key: &str) -> &'a Value {
        lookup_or_null(self.spec, key)
    }
}

/// The `namespaceSelector` or `serviceAccountSelector` that keeps a global policy off every host endpoint, among the
/// selectors of its `spec`. See libcalico-go/lib/backend/syncersv1/updateprocessors/globalnetworkpolicyprocessor.go.
pub fn pod_scope<'s, 'a>(selectors: &'s [ParsedSelector<'a>]) -> Option<&'s Field<'a>> {
    let named = |key| selectors.iter().find(|selector| selector.field.name() == key && !selector.text.is_empty());
    let selects_all = named("selector").is_some_and(|selector| selector.text == "all()");
    let excludes_hosts =
        |scope: &&ParsedSelector<'_>| selects_all || scope.parsed.as_ref().is_ok_and(|scope| !matches_a_host(scope));
    let mut scopes = ["namespaceSelector", "serviceAccountSelector"].into_iter().filter_map(named);
    scopes.find(excludes_hosts).map(|scope| &scope.field)
}

/// A host has neither a namespace nor an account, and so none of their labels. Beside a selector for either, Calico
/// rewrites each `all()` of the policy to a test for a label that only pods have.
fn matches_a_host(scope: &Selector) -> bool {
    match scope {
        Selector::All => false,
        Selector::Not(inner) => !matches_a_host(inner),
        Selector::And(parts) => parts.iter().all(matches_a_host),
        Selector::Or(parts) => parts.iter().any(matches_a_host),
        test => test.matches(&|_| None),
    }
}
