//! The ports that Felix keeps open on a host endpoint, ahead of all policy.
//!
//! See felix/config/config_params.go and felix/rules/static.go. The defaults are the same in every supported release.

use serde_json::{Value, json};

use super::directions::Direction;
use super::felix_settings::FelixSettings;
use super::field::Field;
use super::net::{Cidr, Protocol};

/// The port that BIRD listens on, unless a BGPConfiguration names another.
pub const BGP_PORT: u16 = 179;
/// The port on which Typha serves Felix.
pub const TYPHA_PORT: u16 = 5473;

/// BGP, etcd, Typha, the API server and Calico's own etcd: open in both directions by default.
const CLUSTER_PORTS: [u16; 7] = [BGP_PORT, 2379, 2380, TYPHA_PORT, 6443, 6666, 6667];
/// SSH and DHCP.
const MORE_INBOUND: [(Protocol, u16); 2] = [(Protocol::TCP, 22), (Protocol::UDP, 68)];
/// DNS and DHCP.
const MORE_OUTBOUND: [(Protocol, u16); 2] = [(Protocol::UDP, 53), (Protocol::UDP, 67)];

/// One entry of a failsafe list.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FailsafePort {
    /// TCP or UDP.
    pub protocol: Protocol,
    /// The destination port.
    pub port: u16,
    /// The peers that it is open to; `None` for all, of both families.
    pub net: Option<Cidr>,
}

impl FailsafePort {
    fn covers(&self, other: &Self) -> bool {
        (self.protocol, self.port) == (other.protocol, other.port)
            && self.net.is_none_or(|own| other.net.is_some_and(|net| own.net().contains(&net.net())))
    }
}

/// The field of a FelixConfiguration that lists a direction's ports.
pub fn key(direction: Direction) -> &'static str {
    if direction == Direction::Ingress { "failsafeInboundHostPorts" } else { "failsafeOutboundHostPorts" }
}

/// The ports in force on a node. A written list replaces the defaults, even an empty one. Invalid entries are left out.
pub fn ports(settings: &FelixSettings<'_>, direction: Direction) -> Vec<FailsafePort> {
    listed(settings.get(key(direction)), direction)
}

fn listed(list: Option<Field<'_>>, direction: Direction) -> Vec<FailsafePort> {
    if let Some(list) = list {
        return list.items().filter_map(|item| entry(&item)).collect();
    }
    let more = if direction == Direction::Ingress { MORE_INBOUND } else { MORE_OUTBOUND };
    let all = CLUSTER_PORTS.map(|port| (Protocol::TCP, port)).into_iter().chain(more);
    all.map(|(protocol, port)| FailsafePort { protocol, port, net: None }).collect()
}

/// The list that Felix's variable for a direction stands for, such as `tcp:22,udp:[2001:db8::/64]:53` or `none`.
pub fn of_variable(text: &str) -> Value {
    let entry = |item: &str| {
        let (front, port) = item.rsplit_once(':').unwrap_or(("tcp", item));
        let (protocol, net) = front.split_once(':').unwrap_or((front, ""));
        Some(json!({"protocol": protocol, "net": net.trim_matches(['[', ']']), "port": port.parse::<u16>().ok()?}))
    };
    text.split(',').map(str::trim).filter_map(entry).collect()
}

/// Whether the one `spec` of a FelixConfiguration closes a port that the other has open, and opens none.
pub fn only_closes(before: &Field<'_>, after: &Field<'_>) -> bool {
    let open =
        |spec: &Field<'_>, direction| listed(Some(spec.get(key(direction))).filter(Field::is_present), direction);
    let adds = |old: &Field<'_>, new: &Field<'_>| {
        Direction::BOTH.into_iter().any(|direction| {
            let old = open(old, direction);
            open(new, direction).iter().any(|port| !old.iter().any(|wider| wider.covers(port)))
        })
    };
    adds(after, before) && !adds(before, after)
}

fn entry(item: &Field<'_>) -> Option<FailsafePort> {
    let text = |key| item.get(key).non_empty_str();
    let protocol = text("protocol").map_or(Some(Protocol::TCP), |name| Protocol::parse_any_case(name).ok())?;
    let net = text("net").map(Cidr::parse_or_address).transpose().ok()?.map(Cidr::masked);
    let port = item.get("port").as_i64()?.try_into().ok()?;
    matches!(protocol, Protocol::TCP | Protocol::UDP).then_some(FailsafePort { protocol, port, net })
}
