//! A BGPPeer, with the nodes at its two ends. See `updatePeersV1` in confd/pkg/backends/calico/client.go.

use std::fmt;
use std::net::{IpAddr, SocketAddr};

use rustc_hash::FxHashMap;

use super::selection::Selection;
use crate::calico::document::Document;
use crate::calico::net::{AddressError, Family, Port, parse_address};
use crate::calico::node::parse_as_number;

/// Why a text is no `peerIP`.
pub(crate) enum PeerFault {
    Address(AddressError),
    Port,
}

/// The address and port in `ADDRESS`, `IPV4:PORT` or `[IPV6]:PORT`.
pub(crate) fn parse_peer(text: &str) -> Result<(IpAddr, Option<u16>), PeerFault> {
    let bracketed = text.strip_prefix('[').and_then(|rest| rest.split_once("]:"));
    let with_port =
        bracketed.or_else(|| text.split_once(':').filter(|(host, port)| host.contains('.') && !port.contains(':')));
    let address = parse_address(with_port.map_or(text, |(host, _)| host)).map_err(PeerFault::Address)?;
    match with_port.map(|(_, port)| Port::parse(port)) {
        None => Ok((address, None)),
        Some(Ok(Port::Number(port @ 1..))) => Ok((address, Some(port))),
        Some(_) => Err(PeerFault::Port),
    }
}

/// What a BGPPeer's `peerIP` and `asNumber` name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Router {
    /// Its address.
    pub address: IpAddr,
    /// The port, if one is written.
    pub port: Option<u16>,
    /// The AS number that it is expected to have.
    pub as_number: Option<u32>,
}

impl fmt::Display for Router {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.port {
            Some(port) => SocketAddr::new(self.address, port).fmt(f),
            None => self.address.fmt(f),
        }
    }
}

/// The far end of a BGPPeer. Nodes are given by their position among the known ones.
#[derive(Debug, Clone)]
pub enum Remote {
    /// The nodes that `peerSelector` finds.
    Selected(Vec<usize>),
    /// A node, named by its address.
    Node(usize, Router),
    /// An address that no known node has.
    Outside(Router),
}

/// One BGPPeer.
#[derive(Debug, Clone)]
pub struct Peering<'a> {
    /// The BGPPeer.
    pub document: &'a Document,
    /// The nodes that it is for.
    pub local: Vec<usize>,
    /// Whom they peer with.
    pub remote: Remote,
    /// Whether it has neither `node` nor `nodeSelector`, and so wins over those that have.
    pub(super) is_global: bool,
    /// Whether confd gives the nodes at the far end a session back.
    pub(super) is_reversed: bool,
    pub(super) has_password: bool,
    pub(super) local_as_number: Option<u32>,
    pub(super) allows_own_as: bool,
    /// Those that it names, each if it exists.
    pub(super) filters: Vec<Option<&'a Document>>,
}

impl<'a> Peering<'a> {
    /// `None` for a peering with workloads, or with nobody. `owners` has the node of each address.
    pub(super) fn new(
        document: &'a Document,
        selection: &Selection<'_>,
        owners: &FxHashMap<IpAddr, usize>,
        filters: &FxHashMap<&str, &'a Document>,
    ) -> Option<Self> {
        let spec = document.spec();
        let text = |key| spec.get(key).non_empty_str();
        let as_number = |key| spec.get(key).value().and_then(parse_as_number).filter(|&number| number > 0);
        let remote = match (text("localWorkloadSelector"), text("peerSelector")) {
            (Some(_), _) => return None,
            (None, Some(selector)) => Remote::Selected(selection.matching(selector)),
            (None, None) => {
                let (address, port) = parse_peer(text("peerIP")?).ok()?;
                let router = Router { address, port, as_number: as_number("asNumber") };
                owners.get(&address).map_or(Remote::Outside(router), |&node| Remote::Node(node, router))
            }
        };
        let local = match (text("nodeSelector"), text("node")) {
            (Some(selector), _) => selection.matching(selector),
            (None, Some(name)) => selection.nodes.position(name).into_iter().collect(),
            (None, None) => (0..selection.nodes.len()).collect(),
        };
        Some(Self {
            document,
            local,
            remote,
            is_global: text("nodeSelector").or(text("node")).is_none(),
            is_reversed: !spec.get("reversePeering").is("Manual"),
            has_password: spec.dig("password.secretKeyRef").is_present(),
            local_as_number: as_number("localASNumber"),
            allows_own_as: spec.get("numAllowedLocalASNumbers").as_i64().is_some_and(|count| count > 0),
            filters: spec.get("filters").items().map(|name| filters.get(name.as_str()?).copied()).collect(),
        })
    }

    /// The nodes at the far end.
    pub fn remote_nodes(&self) -> &[usize] {
        match &self.remote {
            Remote::Selected(nodes) => nodes,
            Remote::Node(node, _) => std::slice::from_ref(node),
            Remote::Outside(_) => &[],
        }
    }

    /// The far end, if it is named by its address.
    pub fn router(&self) -> Option<Router> {
        match self.remote {
            Remote::Selected(_) => None,
            Remote::Node(_, router) | Remote::Outside(router) => Some(router),
        }
    }

    /// Whether it makes sessions in this family. A selector makes them in both.
    pub(super) fn covers(&self, family: Family) -> bool {
        self.router().is_none_or(|router| Family::of(router.address) == family)
    }
}
