//! The BGP sessions that nodes report in CalicoNodeStatuses, compared with those that they should have.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::net::IpAddr;

use calicogen_core::calico::bgp::{LinkState, Topology};
use calicogen_core::calico::node::{Node, Nodes};
use calicogen_core::net::{Family, parse_address};
use calicogen_core::wording::{counted, first_few};
use calicogen_core::{Document, Kind, Project, Settings};
use serde_json::Value;

use crate::error::Result;
use crate::lister::{Lister, as_nodes};
use crate::nodes::bgp_objects;
use crate::object::{Object, text};
use crate::survey::Survey;

/// How many peers or nodes a message names.
const MAX_NAMED: usize = 5;
const MESH: &str = "NodeMesh";

/// A session that is not established.
pub(crate) struct Down {
    pub(crate) address: IpAddr,
    /// The node that has this address.
    pub(crate) peer: Option<String>,
    pub(crate) state: String,
    pub(crate) is_in_mesh: bool,
}

impl fmt::Display for Down {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.peer.iter().try_for_each(|peer| write!(f, "{peer} at "))?;
        write!(f, "{} ({})", self.address, self.state)
    }
}

/// For each node that a CalicoNodeStatus covers, its sessions that are down.
pub(crate) async fn reported(lister: &Lister<'_>, survey: &Survey) -> Result<BTreeMap<String, Vec<Down>>> {
    let mut statuses = lister.of_kind(Kind::CalicoNodeStatus).await?.unwrap_or_default();
    // With a period of 0 the report is never renewed.
    statuses.retain(|status| {
        status.at("/spec/updatePeriodSeconds") != 0 && status.list_at("/spec/classes").contains(&"BGP".into())
    });
    if statuses.is_empty() {
        return Ok(BTreeMap::new());
    }
    let (all_nodes, objects) = (lister.nodes().await?, bgp_objects(lister, survey).await?);
    let exists = |name| all_nodes.as_ref().is_none_or(|all| all.iter().any(|node| node.name() == name));
    // A node that Calico has no address for has no session.
    let running: Vec<Node> = as_nodes(all_nodes.iter().flatten().filter(|_| objects.is_some()));
    let nodes: Nodes = running.into_iter().filter(|node| node.settings.ipv4.or(node.settings.ipv6).is_some()).collect();
    let project = Project {
        documents: objects.into_iter().flatten().map(Document::unwritten).collect(),
        settings: Settings { version: survey.version, ..Settings::default() },
        ..Project::default()
    };
    let (topology, names) = (Topology::new(&project, &nodes), names_by_address(&nodes));
    let by_node = statuses.iter().map(|status| (status.text_at("/spec/node"), status));
    Ok(by_node
        .filter(|(node, _)| exists(*node))
        .map(|(node, status)| (node.to_owned(), down(status, expected(&topology, node), &names)))
        .collect())
}

/// Those of the [`reported`] sessions that are down and that `matter`, in one line.
pub(crate) async fn problem(lister: &Lister<'_>, survey: &Survey, matter: fn(&Down) -> bool) -> Result<Option<String>> {
    let mut reports = reported(lister, survey).await?;
    reports.values_mut().for_each(|down| down.retain(matter));
    let failing = reports.iter().filter(|(_, down)| !down.is_empty());
    let lines: Vec<String> = failing.take(MAX_NAMED).map(|(node, down)| describe(node, down)).collect();
    Ok((!lines.is_empty()).then(|| lines.join("; ")))
}

pub(crate) fn describe(node: &str, down: &[Down]) -> String {
    format!("{node} has {} down: {}", counted(down.len(), "BGP session"), first_few(down, MAX_NAMED))
}

pub(crate) fn names_by_address(nodes: &Nodes) -> HashMap<IpAddr, String> {
    let of_family = |family| nodes.iter().filter_map(move |node| Some((node.address(family)?, node.name.clone())));
    [Family::V4, Family::V6].into_iter().flat_map(of_family).collect()
}

/// The address of each node that this one should have a session with, and whether the mesh gives it one.
fn expected(topology: &Topology<'_>, name: &str) -> BTreeMap<IpAddr, bool> {
    let Some(node) = topology.nodes.position(name) else { return BTreeMap::new() };
    let links = topology.links(topology.group_of[node], true).into_iter().filter(|it| it.state == LinkState::Mutual);
    links
        .flat_map(|link| {
            let others = topology.groups[link.peer].members.iter().filter(move |&&other| other != node);
            others.filter_map(move |&it| Some((topology.nodes[it].address(link.family)?, link.end.peering.is_none())))
        })
        .collect()
}

fn down(status: &Value, mut expected: BTreeMap<IpAddr, bool>, names: &HashMap<IpAddr, String>) -> Vec<Down> {
    let mut states: HashMap<IpAddr, &str> = HashMap::new();
    for peer in ["/status/bgp/peersV4", "/status/bgp/peersV6"].iter().flat_map(|list| status.list_at(list)) {
        let Ok(address) = parse_address(text(&peer["peerIP"])) else { continue };
        let is_in_mesh = *expected.entry(address).or_insert(peer["type"] == MESH);
        // A session of the mesh in place of a BGPPeer's is from before the change, and is about to end.
        if is_in_mesh || peer["type"] != MESH {
            // Of two sessions with one address, BIRD starts only one.
            let state = states.entry(address).or_default();
            *state = if *state == "Established" { state } else { text(&peer["state"]) };
        }
    }
    let session = |(address, is_in_mesh)| {
        let state = states.get(&address).copied().filter(|state| !state.is_empty()).unwrap_or("not reported");
        let peer = names.get(&address).cloned();
        (state != "Established").then(|| Down { address, peer, state: state.to_owned(), is_in_mesh })
    };
    expected.into_iter().filter_map(session).collect()
}
