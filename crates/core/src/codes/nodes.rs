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
        explanation: "No entry with a `selector` takes precedence over another. Make the selectors exclude each other, \
                      or set the value in an entry under the node's own name, which overrides both.",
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
                      another node has. Give each node its own address.",
        fires: "nodes:\n  w1: {address: 192.0.2.21/24}\n  w2: {address: 192.0.2.21/24}\n",
        passes: "nodes:\n  w1: {address: 192.0.2.21/24}\n  w2: {address: 192.0.2.22/24}\n",
        ..LINT
    };

    pub const NO_NODE_SELECTED: Rule = Rule {
        code: "no-node-selected",
        summary: "A BGPPeer, a pool or an entry of `nodes` selects no known node.",
        explanation: "The object or entry has no effect on those nodes. Check its selector or node name against the \
                      nodes' labels and names. Without a cluster, the known nodes are those in `nodes` and in Node \
                      manifests; `diff` and `apply` use the cluster's Nodes. Without a cluster, a selector is not \
                      reported if it could match a node that the input does not list, for example by a label that the \
                      kubelet sets.",
        fires: site!("bgp_peers:", "  reflectors: {peer_selector: {role: reflectors}}"),
        passes: WORKING,
        ..LINT
    };

    pub const ONE_SIDED_SESSION: Rule = Rule {
        code: "one-sided-session",
        summary: "A node is configured to peer with another node, which is not configured to peer with it.",
        explanation: "The BGP session never comes up. Calico configures the reverse direction by itself, except in two \
                      cases. If the BGPPeer has `reversePeering: Manual`, add a BGPPeer for the reverse direction, or \
                      remove that field. If the BGPPeer's `asNumber`, or the port in its `peerIP`, is not that of the \
                      node at that address, correct it.",
        fires: site!("bgp_peers:", "  rr1: {peer_ip: 192.0.2.11, as_number: 65000}"),
        passes: site!("bgp_peers:", "  rr1: {peer_ip: 192.0.2.11, as_number: 64512}"),
        check: &[upstream::CONFD_PEERS],
        ..LINT
    };

    pub const SESSION_AS_MISMATCH: Rule = Rule {
        code: "session-as-mismatch",
        summary: "One end of a session between nodes expects an AS number that the other does not have.",
        explanation: "The BGP session never comes up. For a BGPPeer, set `asNumber` to that of the node which it \
                      points to, and remove a `localASNumber` that the other node does not expect. In the node-to-node \
                      mesh this happens from 3.32 on if only some nodes have their own AS number: such a node expects \
                      the others to have its number, instead of the cluster's. Give every node in the mesh an \
                      `as_number`, even if that is the cluster's.",
        fires: "nodes:\n  w1: {as_number: 65001}\n  w2: {}\nbgp_configurations:\n  default: {as_number: 65000}\n",
        passes: "nodes:\n  w1: {as_number: 65001}\n  w2: {as_number: 65000}\nbgp_configurations:\n  \
                 default: {as_number: 65000}\n",
        check: &[upstream::CONFD_SESSIONS],
        ..LINT
    };

    pub const REFLECTORS_APART: Rule = Rule {
        code: "reflectors-apart",
        summary: "Route reflectors do not learn each other's routes.",
        explanation: "A route reflector is not part of the node-to-node mesh, and its clients do not pass on routes \
                      that they learn over iBGP. So the reflectors must peer with each other, directly or through a \
                      higher reflector. Add a BGPPeer whose `node_selector` and `peer_selector` both select the \
                      reflectors.",
        fires: site!("bgp_peers:", "  reflectors: {node_selector: {role: worker}, peer_selector: {role: reflector}}"),
        passes: WORKING,
        ..LINT
    };

    pub const POOL_HIDDEN_BY_FILTER: Rule = Rule {
        code: "pool-hidden-by-filter",
        summary: "A BGPFilter keeps a pool's routes from nodes that need them.",
        explanation: "Nodes advertise a pool's blocks, by default /26 or /122, and not its whole CIDR. A rule of the \
                      filter rejects all these blocks, and no other session carries them. Before that rule, accept the \
                      pool's CIDR with `matchOperator: In`. A filter that only hides a pool from an external router is \
                      not reported, as long as the nodes still learn each other's routes.",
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
        summary: "A node cannot learn the routes to another node's pods.",
        explanation: "Under the rules of iBGP and route reflection, no chain of BGP sessions carries the routes to the \
                      node, and it has no external peer that might. `calicogen bgp map` shows the sessions and the \
                      missing routes. One common cause is route reflectors that share a cluster ID while each has its \
                      own clients: give each reflector its own ID, or let every client peer with all of them. This is \
                      reported only if no other rule names the cause.",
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
