//! BGP peers, configurations and filters.

use super::examples::manifest;
use super::release::{Release, Releases};
use super::rule::{CALICO_ERROR, CRD_ERROR, LINT, Rule, rules};
use super::upstream;

/// An inventory with a BGP password and its Secret, and these further lines under `manifests`.
macro_rules! with_password {
    ($($line:literal),*) => {
        concat!(
            "bgp_peers:\n  spine:\n    peer_ip: 192.0.2.1\n    as_number: 64601\n",
            "    password: {secretKeyRef: {name: bgp, key: spine}}\n",
            "manifests:\n  - {apiVersion: v1, kind: Secret, metadata: {name: bgp, namespace: calico-system}}\n",
            $("  ", $line, "\n"),*
        )
    };
}

rules!(
    pub const INVALID_PEER_ADDRESS: Rule = Rule {
        code: "invalid-peer-address",
        summary: "A BGPPeer's `peerIP` is not an IP address with an optional port.",
        explanation: "The forms are `192.0.2.1`, `192.0.2.1:1179`, `2001:db8::1` and `[2001:db8::1]:1179`. Calico \
                      takes no host name and no range.",
        fires: manifest!("BGPPeer", "tor", "peerIP: 192.0.2.1/32", "asNumber: 64513"),
        passes: manifest!("BGPPeer", "tor", "peerIP: 192.0.2.1:1179", "asNumber: 64513"),
        ..CALICO_ERROR
    };

    pub const PEER_FIELDS_CLASH: Rule = Rule {
        code: "peer-fields-clash",
        summary: "A BGPPeer sets two fields that exclude each other.",
        explanation: "Choose the nodes that open the session with either `node` or `nodeSelector`. Choose whom they \
                      peer with by only one of `peerIP`, `peerSelector` and `localWorkloadSelector`. If you need two \
                      of these, write two BGPPeers. With `nextHopMode`, remove `keepOriginalNextHop: true`: \
                      `nextHopMode: Keep` means the same.",
        fires: manifest!(
            "BGPPeer",
            "tor",
            "node: node1",
            "nodeSelector: has(rack)",
            "peerIP: 192.0.2.1",
            "asNumber: 64513"
        ),
        passes: manifest!("BGPPeer", "tor", "nodeSelector: has(rack)", "peerIP: 192.0.2.1", "asNumber: 64513"),
        check: &[upstream::BGP_PEER_CRD],
        ..CRD_ERROR
    };

    pub const PEER_AS_NUMBER: Rule = Rule {
        code: "peer-as-number",
        summary: "A BGPPeer has `asNumber` together with `peerSelector`, or has `localWorkloadSelector` without \
                  `asNumber`.",
        explanation: "`peerSelector` selects Calico nodes, whose AS numbers Calico already knows, so remove \
                      `asNumber`. `localWorkloadSelector` selects pods, whose AS number Calico does not know, so set \
                      `asNumber` to the one that they use.",
        fires: manifest!("BGPPeer", "reflectors", "peerSelector: has(reflector)", "asNumber: 64513"),
        passes: manifest!("BGPPeer", "reflectors", "peerSelector: has(reflector)"),
        check: &[upstream::BGP_PEER_CRD],
        ..CRD_ERROR
    };

    pub const PEER_GATEWAY: Rule = Rule {
        code: "peer-gateway",
        summary: "A BGPPeer has `reachableBy` without a `peerIP` of the same IP family.",
        explanation: "`reachableBy` is the gateway of a static route to `peerIP`. Set both to IPv4 addresses or both \
                      to IPv6 addresses, or remove `reachableBy`.",
        fires: manifest!("BGPPeer", "tor", "peerSelector: has(reflector)", "reachableBy: 192.0.2.254"),
        passes: manifest!("BGPPeer", "tor", "peerIP: 198.51.100.1", "asNumber: 64513", "reachableBy: 192.0.2.254"),
        check: &[upstream::BGP_PEER_CRD],
        ..CRD_ERROR
    };

    pub const PEER_INCOMPLETE: Rule = Rule {
        code: "peer-incomplete",
        summary: "A BGPPeer does not say whom to peer with, or has `peerIP` without `asNumber`.",
        explanation: "Calico stores such a BGPPeer, but no BGP session comes up. Set `peerIP` and `asNumber` for a \
                      router, or `peerSelector` for Calico nodes. `asNumber` does not default to the cluster's AS \
                      number, so set it for an iBGP peer too.",
        fires: manifest!("BGPPeer", "tor", "peerIP: 192.0.2.1"),
        passes: manifest!("BGPPeer", "tor", "peerIP: 192.0.2.1", "asNumber: 64513"),
        ..LINT
    };

    pub const MESH_SETTING_WITHOUT_MESH: Rule = Rule {
        code: "mesh-setting-without-mesh",
        summary: "A BGPConfiguration turns the node-to-node mesh off, and sets `nodeMeshPassword` or \
                  `nodeMeshMaxRestartTime`.",
        explanation: "Both fields apply only to the sessions of the mesh. Remove them, and set `password` and \
                      `maxRestartTime` on the BGPPeers instead.",
        fires: manifest!("BGPConfiguration", "default", "nodeToNodeMeshEnabled: false", "nodeMeshMaxRestartTime: 2m"),
        passes: manifest!("BGPConfiguration", "default", "nodeToNodeMeshEnabled: true", "nodeMeshMaxRestartTime: 2m"),
        check: &[upstream::BGP_CONFIGURATION_CRD],
        ..CRD_ERROR
    };

    pub const CLUSTER_SETTING_ON_NODE: Rule = Rule {
        code: "cluster-setting-on-node",
        summary: "A BGPConfiguration other than `default` sets something that holds for the whole cluster.",
        explanation: "Only the BGPConfiguration named `default` may set `asNumber`, `nodeToNodeMeshEnabled`, \
                      `nodeMeshPassword`, `nodeMeshMaxRestartTime`, `serviceClusterIPs`, `serviceExternalIPs` and \
                      `serviceLoadBalancerIPs`. Move the field there. Native CRDs accept it under another name, but it \
                      has no effect. To give one node its own AS number, set its `as_number` under `nodes`, or \
                      annotate the Node with `projectcalico.org/ASNumber`.",
        fires: manifest!("BGPConfiguration", "node.worker-1", "asNumber: 64600"),
        passes: manifest!("BGPConfiguration", "default", "asNumber: 64600"),
        check: &[upstream::BGP_CONFIGURATION_CLIENT],
        ..CALICO_ERROR
    };

    pub const INVALID_COMMUNITY: Rule = Rule {
        code: "invalid-community",
        summary: "A BGP community is neither a valid value nor a name that `communities` defines.",
        explanation: "A standard community is two numbers up to 65535, such as `64512:100`. A large one is three \
                      numbers up to 4294967295, and is the kind to use with a 32-bit AS number.",
        fires: manifest!(
            "BGPConfiguration",
            "default",
            "prefixAdvertisements:",
            "  - {cidr: 10.48.0.0/16, communities: ['4200000000:7']}"
        ),
        passes: manifest!(
            "BGPConfiguration",
            "default",
            "prefixAdvertisements:",
            "  - {cidr: 10.48.0.0/16, communities: ['4200000000:0:7']}"
        ),
        ..CALICO_ERROR
    };

    pub const UNUSED_COMMUNITIES: Rule = Rule {
        code: "unused-communities",
        summary: "A BGPConfiguration has `communities` and no `prefixAdvertisements`.",
        explanation: "`communities` only gives names to community values. `prefixAdvertisements` says which routes \
                      carry them. Add an entry there with a `cidr` and these communities, or remove `communities`.",
        fires: manifest!("BGPConfiguration", "default", "communities: [{name: edge, value: '64512:7'}]"),
        passes: manifest!(
            "BGPConfiguration",
            "default",
            "communities: [{name: edge, value: '64512:7'}]",
            "prefixAdvertisements: [{cidr: 10.48.0.0/16, communities: [edge]}]"
        ),
        check: &[upstream::BGP_CONFIGURATION_CRD],
        ..CRD_ERROR
    };

    pub const FILTER_INCOMPLETE_MATCH: Rule = Rule {
        code: "filter-incomplete-match",
        summary: "A filter rule has `cidr` without `matchOperator`, or `matchOperator` or `prefixLength` without \
                  `cidr`.",
        explanation: "`matchOperator` says how a route is compared with `cidr`, and `prefixLength` narrows that match. \
                      To match on the length alone, use `0.0.0.0/0` or `::/0` with `In`.",
        fires: manifest!("BGPFilter", "edge", "exportV4:", "  - {action: Accept, cidr: 10.48.0.0/16}"),
        passes: manifest!(
            "BGPFilter",
            "edge",
            "exportV4:",
            "  - {action: Accept, cidr: 10.48.0.0/16, matchOperator: In}"
        ),
        check: &[upstream::BGP_FILTER_CRD],
        ..CRD_ERROR
    };

    pub const FILTER_OPERATIONS_ON_REJECT: Rule = Rule {
        code: "filter-operations-on-reject",
        releases: Releases::since(Release::V3_32),
        summary: "A filter rule that rejects routes has `operations`.",
        explanation: "`operations` modify a route that the rule accepts, so they cannot apply to a rejected one. \
                      Remove them, or change the action to Accept.",
        fires: manifest!(
            "BGPFilter",
            "edge",
            "importV4:",
            "  - {action: Reject, operations: [{setPriority: {value: 100}}]}"
        ),
        passes: manifest!(
            "BGPFilter",
            "edge",
            "importV4:",
            "  - {action: Accept, operations: [{setPriority: {value: 100}}]}"
        ),
        check: &[upstream::BGP_FILTER_CRD],
        ..CRD_ERROR
    };

    pub const FILTER_LENGTHS_REVERSED: Rule = Rule {
        code: "filter-lengths-reversed",
        summary: "A filter rule's `prefixLength` has a `min` above its `max`.",
        explanation: "The rule can match no route. Swap the two values: both are prefix lengths, so `min` is the \
                      smaller number and the larger network.",
        fires: manifest!(
            "BGPFilter",
            "edge",
            "exportV4:",
            "  - {action: Accept, cidr: 10.0.0.0/8, matchOperator: In, prefixLength: {min: 26, max: 16}}"
        ),
        passes: manifest!(
            "BGPFilter",
            "edge",
            "exportV4:",
            "  - {action: Accept, cidr: 10.0.0.0/8, matchOperator: In, prefixLength: {min: 16, max: 26}}"
        ),
        ..LINT
    };

    pub const SECRET_NOT_USABLE: Rule = Rule {
        code: "secret-not-usable",
        summary: "A BGP password or an image pull secret refers to a Secret that is in the wrong namespace, or lacks \
                  the key.",
        explanation: "Put the Secret of a BGP password in calico-node's namespace: `calico-system` with the operator, \
                      `kube-system` without it. If calico-node does not find the password, it opens the session \
                      without one, and the peer refuses the session. Put image pull secrets in `tigera-operator`, or \
                      the operator turns Degraded.",
        fires: "installation:\n  image_pull_secrets: [mirror]\nmanifests:\n  \
                - {apiVersion: v1, kind: Secret, metadata: {name: mirror, namespace: calico-system}}\n",
        passes: "installation:\n  image_pull_secrets: [mirror]\nmanifests:\n  \
                 - {apiVersion: v1, kind: Secret, metadata: {name: mirror, namespace: tigera-operator}}\n",
        ..LINT
    };

    pub const PASSWORD_NOT_READABLE: Rule = Rule {
        code: "password-not-readable",
        summary: "The input has the Secret of a BGP password, but no Role that lets calico-node read it.",
        explanation: "By default calico-node may not read Secrets, so it opens the session without a password. Add a \
                      Role with `get`, `list` and `watch` on the Secret, and bind it to the ServiceAccount \
                      `calico-node`. calicogen does not check the binding. This is a warning because the cluster may \
                      have the Role already.",
        fires: with_password!(),
        passes: with_password!(
            "- apiVersion: rbac.authorization.k8s.io/v1",
            "  kind: Role",
            "  metadata: {name: bgp, namespace: calico-system}",
            "  rules: [{apiGroups: [''], resources: [secrets], resourceNames: [bgp], verbs: [get, list, watch]}]"
        ),
        ..LINT
    };

    pub const MESH_OFF_WITHOUT_PEERS: Rule = Rule {
        code: "mesh-off-without-peers",
        summary: "The node-to-node mesh is switched off, and the input has no BGPPeer.",
        explanation: "As soon as this is applied, the nodes stop exchanging routes, and pods on different nodes cannot \
                      reach each other. Add the BGPPeers first, or keep the mesh on. This is not reported if WireGuard \
                      is on, or if Felix programs the routes of every pool. Felix does so for VXLAN pools, by default \
                      from 3.33 on for IPIP pools, and for others if `programClusterRoutes` says so. This is a warning \
                      because the cluster may have BGPPeers already.",
        fires: "bgp_configurations:\n  default: {node_to_node_mesh_enabled: false}\n",
        passes: "bgp_configurations:\n  default: {node_to_node_mesh_enabled: false}\nbgp_peers:\n  \
                 spine: {peer_ip: 192.0.2.1, as_number: 64601}\n",
        ..LINT
    };

    pub const BGP_IS_DISABLED: Rule = Rule {
        code: "bgp-is-disabled",
        summary: "The input has BGP peers or advertisements, and the Installation has BGP off.",
        explanation: "With `bgp: Disabled` the nodes run no BGP daemon. The objects are stored, but no session comes \
                      up and nothing is advertised. BGP is off by default on EKS and with a cloud's CNI plugin. Set \
                      `calicoNetwork.bgp: Enabled` in the Installation, or remove the peers and advertisements.",
        fires: "installation:\n  calico_network: {bgp: Disabled}\nbgp_peers:\n  \
                spine: {peer_ip: 192.0.2.1, as_number: 64601}\n",
        passes: "installation:\n  calico_network: {bgp: Enabled}\nbgp_peers:\n  \
                 spine: {peer_ip: 192.0.2.1, as_number: 64601}\n",
        ..LINT
    };

    pub const IP_POOL_NEEDS_BGP: Rule = Rule {
        code: "ippool-needs-bgp",
        summary: "An IPPool needs BGP for its routes, and the Installation has BGP off.",
        explanation: "The IPPool is stored and hands out addresses, but its pods cannot be reached from other nodes. \
                      The operator does not notice, because it checks only the pools in the Installation. An IPPool \
                      has no encapsulation by default. Give it `vxlanMode: Always`, in place of any `ipipMode`, or \
                      turn BGP on.",
        fires: "installation:\n  calico_network: {bgp: Disabled, ip_pools: []}\nip_pools:\n  \
                pods: {cidr: 10.48.0.0/16, nat_outgoing: true}\n",
        passes: "installation:\n  calico_network: {bgp: Disabled, ip_pools: []}\nip_pools:\n  \
                 pods: {cidr: 10.48.0.0/16, nat_outgoing: true, vxlan_mode: Always}\n",
        ..LINT
    };

    pub const DUPLICATE_PEERING: Rule = Rule {
        code: "duplicate-peering",
        summary: "Two BGPPeers connect the same nodes to the same `peerIP`.",
        explanation: "A node has only one session with each address, so one BGPPeer takes effect, and the other's AS \
                      number, password and filters are ignored. Usually one is a copy whose `peerIP` was not changed. \
                      Correct that address, or remove one of the two.",
        fires: "bgp_peers:\n  spine-1: {peer_ip: 192.0.2.1, as_number: 64601}\n  \
                spine-2: {peer_ip: 192.0.2.1, as_number: 64602}\n",
        passes: "bgp_peers:\n  spine-1: {peer_ip: 192.0.2.1, as_number: 64601}\n  \
                 spine-2: {peer_ip: 192.0.2.2, as_number: 64602}\n",
        ..LINT
    };

    pub const REFLECTOR_WITHOUT_CLUSTER_ID: Rule = Rule {
        code: "reflector-without-cluster-id",
        summary: "A node is labelled as a route reflector and has no cluster ID.",
        explanation: "Any label whose key ends in `route-reflector` counts, unless its value is `false`. Such a label \
                      only lets a BGPPeer select the node. Without a cluster ID the node reflects no routes: the \
                      sessions come up, but its clients never learn the routes to each other's pods. Set \
                      `route_reflector_cluster_id` under `nodes`, or `routeReflectorClusterID` in a Node manifest, to \
                      an unused IPv4 address such as 244.0.0.1.",
        fires: "apiVersion: projectcalico.org/v3\nkind: Node\nmetadata:\n  name: infra-1\n  \
                labels: {route-reflector: 'true'}\nspec:\n  bgp: {ipv4Address: 192.0.2.11/24}\n---\nbgp_peers:\n  \
                reflectors: {peer_selector: has(route-reflector)}\n",
        passes: "apiVersion: projectcalico.org/v3\nkind: Node\nmetadata:\n  name: infra-1\n  \
                 labels: {route-reflector: 'true'}\nspec:\n  \
                 bgp: {ipv4Address: 192.0.2.11/24, routeReflectorClusterID: 244.0.0.1}\n---\nbgp_peers:\n  \
                 reflectors: {peer_selector: has(route-reflector)}\n",
        ..LINT
    };
);
