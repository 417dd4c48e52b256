//! Whether each node runs a ready calico-node, and what the cluster reports of its BGP sessions.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::net::IpAddr;

use calicogen_core::calico::node::{Node, Nodes};
use calicogen_core::codes::health as rules;
use calicogen_core::net::{Family, parse_address};
use calicogen_core::wording::counted;
use calicogen_core::{Kind, Severity};
use serde_json::Value;

use super::findings::{Findings, some_of};
use super::pods::{Pod, Role};
use crate::client::{Filter, Resource};
use crate::error::Result;
use crate::lister::Lister;
use crate::object::{Object, text};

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
    nodes: &Nodes,
    pods: &[Pod],
    findings: &mut Findings,
) -> Result<()> {
    let statuses = lister.of_kind(Kind::CalicoNodeStatus).await?.unwrap_or_default();
    let mut down = failed_probes(lister, pods).await?;
    let mut reporting = BTreeSet::new();
    for status in &statuses {
        let node = status.text_at("/spec/node");
        // With a period of 0 the report is never renewed.
        let is_current =
            status.at("/spec/updatePeriodSeconds") != 0 && (nodes.is_empty() || nodes.named(node).is_some());
        let peers = ["/status/bgp/peersV4", "/status/bgp/peersV6"].map(|list| status.list_at(list)).concat();
        if is_current && (!peers.is_empty() || status.list_at("/spec/classes").iter().any(|class| class == "BGP")) {
            reporting.insert(node);
            let failing = peers.iter().filter(|peer| peer["state"] != "Established");
            down.insert(
                node,
                failing.map(|peer| [&peer["peerIP"], &peer["state"]].map(|it| text(it).into())).collect(),
            );
        }
    }

    let names: HashMap<IpAddr, &str> = [Family::V4, Family::V6]
        .into_iter()
        .flat_map(|family| nodes.iter().filter_map(move |node| Some((node.address(family)?, node.name.as_str()))))
        .collect();
    for (node, peers) in down.into_iter().filter(|(_, peers)| !peers.is_empty()) {
        let shown = peers.iter().map(|[address, state]| {
            let name = parse_address(address).ok().and_then(|address| names.get(&address));
            name.map_or_else(|| format!("{address} ({state})"), |name| format!("{name} at {address} ({state})"))
        });
        let message = format!("{node} has {} down: {}", counted(peers.len(), "BGP session"), some_of(shown));
        let help = "check the peer's AS number and password, and that tcp/179 is open; `calicogen bgp map` shows what \
                    each side expects";
        findings.add(&rules::BGP_SESSION_DOWN, Some(format!("Node/{node}")), message, help);
    }
    match nodes.iter().filter(|node| !reporting.contains(node.name.as_str())).count() {
        0 => {}
        count => findings.skip(&format!("BGP sessions of {} that no CalicoNodeStatus covers", counted(count, "node"))),
    }
    Ok(())
}

/// By node, the address and state of each peer that the latest failed probe of an unready calico-node names.
async fn failed_probes<'p>(lister: &Lister<'_>, pods: &'p [Pod]) -> Result<BTreeMap<&'p str, Vec<[String; 2]>>> {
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
    let peers = |message: &str| {
        let list = message.split_once(PROBE_FAILURE).and_then(|(_, rest)| rest.split_whitespace().next());
        let addresses = list.into_iter().flat_map(|list| list.split(',')).filter_map(|text| parse_address(text).ok());
        addresses.map(|address| [address.to_string(), "not established".to_owned()]).collect()
    };
    Ok(probes.into_iter().map(|(_, node, message)| (node, peers(&message))).collect())
}
