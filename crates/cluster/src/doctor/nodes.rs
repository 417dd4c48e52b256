//! Whether each node runs a ready calico-node, and what the cluster reports of its BGP sessions.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use calicogen_core::Severity;
use calicogen_core::calico::node::{Node, Nodes};
use calicogen_core::codes::health as rules;
use calicogen_core::net::parse_address;
use calicogen_core::wording::counted;
use serde_json::Value;

use super::findings::{Findings, some_of};
use super::pods::{Pod, Role};
use crate::client::{Filter, Resource};
use crate::error::Result;
use crate::lister::Lister;
use crate::object::{Object, text};
use crate::sessions::{self, Down};
use crate::survey::Survey;

/// How calico-node's readiness probe begins its list of the mesh peers that are down.
const PROBE_FAILURE: &str = "BGP not established with ";

/// Whether pods on this node get their network from Calico. A virtual node runs no DaemonSets.
pub(super) fn needs_calico(node: &Node) -> bool {
    node.label("type") != Some("virtual-kubelet") && node.label("eks.amazonaws.com/compute-type") != Some("fargate")
}

pub(super) fn check_calico_node(nodes: &Nodes, pods: &[Pod], findings: &mut Findings) {
    let mut problems: HashMap<&str, Option<&str>> = HashMap::new();
    for pod in pods {
        if let Role::CalicoNode(problem) = &pod.role {
            // In a rollout a node has two for a moment, and one that is ready will do.
            let known = problems.entry(&pod.node).or_insert(problem.as_deref());
            *known = known.and(problem.as_deref());
        }
    }
    let unserved = |node: &Node| match problems.get(node.name.as_str()) {
        Some(problem) => problem.map(|problem| format!("{} ({problem})", node.name)),
        // On Windows, Calico may run as a service.
        None if !needs_calico(node) || node.label("kubernetes.io/os") == Some("windows") => None,
        None => Some(format!("{} (no pod)", node.name)),
    };
    let unserved: Vec<String> = nodes.iter().filter_map(unserved).collect();
    if !unserved.is_empty() {
        let message =
            format!("no ready calico-node runs on {}: {}", counted(unserved.len(), "node"), some_of(unserved));
        let help = "see the pod's events and log; where there is no pod, the node's taints";
        let finding = findings.add(&rules::CALICO_NODE_NOT_READY, None, message, help);
        if problems.is_empty() {
            // It may run outside Kubernetes.
            finding.severity = Severity::Warning;
        }
    }
}

pub(super) async fn check_sessions(
    lister: &Lister<'_>,
    survey: &Survey,
    nodes: &Nodes,
    pods: &[Pod],
    findings: &mut Findings,
) -> Result<()> {
    let reports = sessions::reported(lister, survey).await?;
    let uncovered = nodes.iter().filter(|node| !reports.contains_key(&node.name)).count();
    let mut down = failed_probes(lister, nodes, pods).await?;
    down.extend(reports);
    for (node, down) in down.into_iter().filter(|(_, down)| !down.is_empty()) {
        let message = sessions::describe(&node, &down);
        let help = "check the peer's AS number and password, and that tcp/179 is open; `calicogen bgp map` shows what \
                    each side expects";
        findings.add(&rules::BGP_SESSION_DOWN, Some(format!("Node/{node}")), message, help);
    }
    match uncovered {
        0 => {}
        count => findings.skip(&format!("BGP sessions of {} that no CalicoNodeStatus covers", counted(count, "node"))),
    }
    Ok(())
}

/// By node, the sessions that the latest failed probe of an unready calico-node names.
async fn failed_probes(lister: &Lister<'_>, nodes: &Nodes, pods: &[Pod]) -> Result<BTreeMap<String, Vec<Down>>> {
    let unready = pods.iter().filter(|pod| matches!(pod.role, Role::CalicoNode(Some(_))));
    let node_of: HashMap<&str, &str> = unready.map(|pod| (pod.name.as_str(), pod.node.as_str())).collect();
    let namespaces: BTreeSet<&str> = node_of.keys().filter_map(|name| name.split('/').next()).collect();
    let probe = |event: Value| {
        let pod = format!("{}/{}", event.namespace(), event.text_at("/involvedObject/name"));
        let node = *node_of.get(pod.as_str()).filter(|_| event["reason"] == "Unhealthy")?;
        Some((text(&event["lastTimestamp"]).to_owned(), node, text(&event["message"]).to_owned()))
    };
    let mut probes = Vec::new();
    for namespace in namespaces {
        let events = Resource::known("v1", "Event", "events", true);
        probes
            .extend(lister.list(&events, Filter { namespace, ..Filter::default() }, probe).await?.unwrap_or_default());
    }
    probes.sort();
    let names = sessions::names_by_address(nodes);
    let down = |address| Down {
        address,
        peer: names.get(&address).cloned(),
        state: "not established".to_owned(),
        is_in_mesh: true,
    };
    let peers = |message: &str| {
        let list = message.split_once(PROBE_FAILURE).and_then(|(_, rest)| rest.split_whitespace().next());
        let addresses = list.into_iter().flat_map(|list| list.split(',')).filter_map(|text| parse_address(text).ok());
        addresses.map(down).collect()
    };
    Ok(probes.into_iter().map(|(_, node, message)| (node.to_owned(), peers(&message))).collect())
}
