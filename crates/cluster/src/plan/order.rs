//! The order of writes. Nothing is atomic across objects, so each stage must leave a cluster that works.

pub(crate) use calicogen_core::calico::ApplyStage as Stage;
use calicogen_core::calico::node::NodeSettings;
use calicogen_core::calico::{Action, Direction, Policy, PolicyRule, Side, failsafe};
use calicogen_core::net::Port;
use calicogen_core::{Field, Kind};
use serde_json::Value;

use super::desired::{DesiredState, Purpose};
use super::snapshot::Snapshot;
use crate::install::names::OPERATOR;
use crate::object::Object;
use crate::ownership::is_node;
use crate::pools::POOLS;

/// What the order depends on beside the object itself.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct StageContext {
    pub(crate) serves_image_sets: bool,
    pub(crate) installation_lists_pools: bool,
}

impl StageContext {
    pub(super) fn new(desired_state: &DesiredState<'_>, snapshot: &Snapshot) -> Self {
        let installation = desired_state.find(Kind::Installation, "default");
        Self {
            serves_image_sets: snapshot.listing(Kind::ImageSet).is_some(),
            installation_lists_pools: installation.is_some_and(|found| !found.list_at(POOLS).is_empty()),
        }
    }
}

pub(crate) fn stage(object: &Value, purpose: Purpose, stage_context: StageContext) -> Stage {
    let Some(kind) = object.calico_kind() else { return other_stage(object, purpose) };
    match kind.row().stage {
        Stage::ImageSet if stage_context.serves_image_sets => Stage::NextImageSet,
        Stage::Pools if !stage_context.installation_lists_pools => Stage::OnlyPools,
        Stage::AllowingPolicies if !kind.is_staged() => policy_stage(Policy::of(object)),
        stage => stage,
    }
}

/// The stage of a change to a Node, and whether it is written last, with the removals. That is so if it only takes
/// settings away, or ends the Node's part as a route reflector: the mesh or the peers that replace those must come first.
pub(crate) fn node_stage(before: &Value, after: &Value) -> (Stage, bool) {
    let [old, new] = [before, after].map(|node| NodeSettings::of_metadata(&Field::root(&node["metadata"])));
    let mut both = old.clone();
    both.overlay(&new);
    let stage = if both.cluster_id.is_some() { Stage::Reflectors } else { Stage::NodeSettings };
    (stage, (both == old && old != new) || both.cluster_id != new.cluster_id)
}

/// Whether a change only takes failsafe ports away. That waits for the policies that take their place.
pub(crate) fn closes_failsafe_ports(before: &Value, after: &Value) -> bool {
    after.is(Kind::FelixConfiguration)
        && failsafe::only_closes(&Field::root(&before["spec"]), &Field::root(&after["spec"]))
}

fn other_stage(object: &Value, purpose: Purpose) -> Stage {
    let is_calico = matches!(purpose, Purpose::Calico | Purpose::Configured);
    match object.kind() {
        "Namespace" | "CustomResourceDefinition" => Stage::Foundations,
        "Secret" | "ConfigMap" | "ServiceAccount" | "Role" | "ClusterRole" => Stage::Accounts,
        "RoleBinding" | "ClusterRoleBinding" => Stage::Bindings,
        "Deployment" if is_calico && object.name() == OPERATOR => Stage::Operator,
        "Deployment" | "DaemonSet" if is_calico => Stage::Nodes,
        _ if is_calico => Stage::Accounts,
        "Node" if is_node(object) => node_stage(object, object).0,
        "NetworkPolicy" => kubernetes_policy_stage(&object["spec"]),
        "ClusterNetworkPolicy" | "AdminNetworkPolicy" | "BaselineAdminNetworkPolicy" => Stage::DenyingPolicies,
        _ => Stage::Configuration,
    }
}

/// Any policy denies what it leaves unmatched, so a default-deny that lets DNS through is still a default-deny.
fn policy_stage(policy: Policy<'_>) -> Stage {
    let lets_through = |rule: &PolicyRule<'_>| matches!(rule.action, Some(Action::Allow | Action::Pass));
    let denies_all = |rule: &PolicyRule<'_>| rule.action == Some(Action::Deny) && rule.is_catch_all();
    let names_dns = |rule: &PolicyRule<'_>| {
        let listed = rule.ports.iter().filter(|entry| entry.side == Side::Destination && !entry.negated);
        listed.flat_map(|entry| &entry.parsed).any(|port| *port == Port::Number(53) || port.name() == Some("dns"))
    };
    let governed = Direction::BOTH.into_iter().filter(|&direction| policy.directions().contains(direction));
    let lists: Vec<Vec<PolicyRule<'_>>> = governed.map(|direction| policy.parse_rules(direction).collect()).collect();

    if !lists.iter().flatten().any(lets_through) {
        Stage::DenyingPolicies
    } else if lists.iter().any(|rules| !rules.iter().any(lets_through) || rules.iter().any(denies_all)) {
        closing(policy.selects_all())
    } else if lists.iter().flatten().any(|rule| lets_through(rule) && names_dns(rule)) {
        Stage::DnsPolicies
    } else {
        Stage::AllowingPolicies
    }
}

fn kubernetes_policy_stage(spec: &Value) -> Stage {
    let (ingress, egress) = (spec.list_at("/ingress"), spec.list_at("/egress"));
    let types = spec.list_at("/policyTypes");
    let covers = |direction| types.iter().any(|written| written == direction);
    if ingress.is_empty() && egress.is_empty() {
        Stage::DenyingPolicies
    } else if (ingress.is_empty() && (types.is_empty() || covers("Ingress"))) || (egress.is_empty() && covers("Egress"))
    {
        closing(is_empty(&spec["podSelector"]))
    } else {
        Stage::AllowingPolicies
    }
}

fn closing(selects_everything: bool) -> Stage {
    if selects_everything { Stage::BroadClosingPolicies } else { Stage::ClosingPolicies }
}

fn is_empty(value: &Value) -> bool {
    value.is_null() || value.as_object().is_some_and(|fields| fields.is_empty())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn policies_go_from_those_that_open_to_those_that_shut() {
        let dns = json!({"action": "Allow", "protocol": "UDP", "destination": {"ports": [53]}});
        let (allow, deny) = (json!({"action": "Allow"}), json!({"action": "Deny", "source": {}}));
        let stages = [
            json!({"types": ["Egress"], "egress": [dns]}),
            json!({"types": ["Ingress"], "selector": "a == 'b'", "ingress": [allow]}),
            json!({"types": ["Ingress"], "selector": "a == 'b'", "ingress": [dns, deny]}),
            json!({"types": ["Ingress", "Egress"], "selector": "all()", "egress": [dns]}),
            json!({"types": ["Ingress"], "ingress": [{"action": "Log"}]}),
        ]
        .map(|spec| policy_stage(Policy::of(&json!({"spec": spec}))));
        assert!(stages.is_sorted_by(|earlier, later| earlier < later), "{stages:?}");
    }

    #[test]
    fn kubernetes_policies_follow_the_same_order() {
        assert_eq!(kubernetes_policy_stage(&json!({"podSelector": {}})), Stage::DenyingPolicies);
        assert_eq!(kubernetes_policy_stage(&json!({"ingress": [{}]})), Stage::AllowingPolicies);
        assert_eq!(kubernetes_policy_stage(&json!({"egress": [{}]})), Stage::BroadClosingPolicies);
    }
}
