//! Nodes, and what their sessions and routes come to.

use super::rule::{INPUT_ERROR, LINT, Rule, rules};
use super::upstream;

/// Two reflectors and two workers with the mesh off, and these further lines.
macro_rules! site {
    ($($line:literal),+) => {
        concat!(
            "nodes:\n",
            "  rr1: {labels: {role: reflector}, address: 192.0.2.11/24, route_reflector_cluster_id: 244.0.0.1}\n",
            "  rr2: {labels: {role: reflector}, address: 192.0.2.12/24, route_reflector_cluster_id: 244.0.0.1}\n",
            "  w1: {labels: {role: worker, rack: r1}, address: 192.0.2.21/24}\n",
            "  w2: {labels: {role: worker, rack: r2}, address: 192.0.2.22/24}\n",
            "bgp_configurations:\n  default: {node_to_node_mesh_enabled: false}\n",
            $($line, "\n"),+
        )
    };
}

const WORKING: &str = site!("bgp_peers:", "  reflectors: {peer_selector: {role: reflector}}");

rules!(
    pub const NODE_ENTRIES_DISAGREE: Rule = Rule {
        code: "node-entries-disagree",
        summary: "Two entries of `nodes` select the same node and give it different values.",
        explanation: "Entries with a selector have no order among them. Make the selectors exclude each other, or set \
                      the value in the node's named entry, which wins over both.",
        fires: "nodes:\n  w1: {labels: {rack: r1}}\n  all: {selector: all(), as_number: 65000}\n  \
                rack-1: {selector: {rack: r1}, as_number: 65001}\n",
        passes: "nodes:\n  w1: {labels: {rack: r1}}\n  others: {selector: rack != 'r1', as_number: 65000}\n  \
                 rack-1: {selector: {rack: r1}, as_number: 65001}\n",
        ..INPUT_ERROR
    };

    pub const DUPLICATE_NODE_ADDRESS: Rule = Rule {
        code: "duplicate-node-address",
        summary: "Two nodes have the same address.",
        explanation: "Their peers cannot tell them apart, and calico-node refuses to start with an address that \
                      another node has.",
        fires: "nodes:\n  w1: {address: 192.0.2.21/24}\n  w2: {address: 192.0.2.21/24}\n",
        passes: "nodes:\n  w1: {address: 192.0.2.21/24}\n  w2: {address: 192.0.2.22/24}\n",
        ..LINT
    };

    pub const NO_NODE_SELECTED: Rule = Rule {
        code: "no-node-selected",
        summary: "A BGPPeer, a pool or an entry of `nodes` is for no known node.",
        explanation: "It has no effect. Offline the known nodes are those in `nodes` and in Node manifests; `diff` and \
                      `apply` go by the cluster's. Nothing is said of a selector that nodes which the input only hints \
                      at may match, such as one on a label that the kubelet sets.",
        fires: site!("bgp_peers:", "  reflectors: {peer_selector: {role: reflectors}}"),
        passes: WORKING,
        ..LINT
    };

    pub const ONE_SIDED_SESSION: Rule = Rule {
        code: "one-sided-session",
        summary: "A node has a session with another that has none back.",
        explanation: "The session never comes up. confd adds the way back by itself, unless the BGPPeer has \
                      `reversePeering: Manual`, or its `peerIP` comes with an AS number or a port that the node at \
                      that address does not have.",
        fires: site!("bgp_peers:", "  rr1: {peer_ip: 192.0.2.11, as_number: 65000}"),
        passes: site!("bgp_peers:", "  rr1: {peer_ip: 192.0.2.11, as_number: 64512}"),
        check: &[upstream::CONFD_PEERS],
        ..LINT
    };

    pub const SESSION_AS_MISMATCH: Rule = Rule {
        code: "session-as-mismatch",
        summary: "One end of a session between nodes expects an AS number that the other does not have.",
        explanation: "The session never comes up. In the mesh this happens from 3.32 on, where a node with an AS \
                      number of its own expects that number of each node that has none, and not the cluster's. Give \
                      every node in the mesh its own `as_number`, even if that is the cluster's.",
        fires: "nodes:\n  w1: {as_number: 65001}\n  w2: {}\nbgp_configurations:\n  default: {as_number: 65000}\n",
        passes: "nodes:\n  w1: {as_number: 65001}\n  w2: {as_number: 65000}\nbgp_configurations:\n  \
                 default: {as_number: 65000}\n",
        check: &[upstream::CONFD_SESSIONS],
        ..LINT
    };

    pub const REFLECTORS_APART: Rule = Rule {
        code: "reflectors-apart",
        summary: "Route reflectors do not learn each other's routes.",
        explanation: "A reflector leaves the mesh, and its clients pass on nothing that they learn over iBGP. So the \
                      reflectors need sessions with each other, directly or through a higher reflector.",
        fires: site!("bgp_peers:", "  reflectors: {node_selector: {role: worker}, peer_selector: {role: reflector}}"),
        passes: WORKING,
        ..LINT
    };

    pub const POOL_HIDDEN_BY_FILTER: Rule = Rule {
        code: "pool-hidden-by-filter",
        summary: "A BGPFilter keeps a pool's routes from nodes that need them.",
        explanation: "The nodes advertise a pool in blocks, by default of /26 and /122. The rule rejects every such \
                      block, and no other session brings them. A filter that only keeps a pool from an outside \
                      router, while the nodes tell each other, is fine.",
        fires: site!(
            "ip_pools:",
            "  pods: {cidr: 10.48.0.0/16}",
            "bgp_filters:",
            "  strict: {export_v4: [{action: Accept, cidr: 10.48.0.0/16, matchOperator: Equal}, {action: Reject}]}",
            "bgp_peers:",
            "  reflectors: {peer_selector: {role: reflector}, filters: [strict]}"
        ),
        passes: site!(
            "ip_pools:",
            "  pods: {cidr: 10.48.0.0/16}",
            "bgp_filters:",
            "  strict: {export_v4: [{action: Accept, cidr: 10.48.0.0/16, matchOperator: In}, {action: Reject}]}",
            "bgp_peers:",
            "  reflectors: {peer_selector: {role: reflector}, filters: [strict]}"
        ),
        ..LINT
    };

    pub const MISSING_ROUTES: Rule = Rule {
        code: "missing-routes",
        summary: "A node cannot learn the routes to another's pods.",
        explanation: "No chain of sessions brings them under the rules of iBGP and reflection, and the node has no \
                      outside peer that might. One common cause is reflectors that share a cluster ID while each has \
                      its own clients: give each its own ID, or let every client peer with all of them. `calicogen \
                      bgp map` shows the sessions. This is reported only where no other rule names the cause.",
        fires: site!(
            "bgp_peers:",
            "  reflectors: {node_selector: {role: reflector}, peer_selector: {role: reflector}}",
            "  rack-1: {node_selector: {rack: r1}, peer_ip: 192.0.2.11, as_number: 64512}",
            "  rack-2: {node_selector: {rack: r2}, peer_ip: 192.0.2.12, as_number: 64512}"
        ),
        passes: WORKING,
        ..LINT
    };
);
