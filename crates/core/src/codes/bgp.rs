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
        summary: "A peer's `peerIP` is not an address with an optional port.",
        explanation: "The forms are `192.0.2.1`, `192.0.2.1:1179`, `2001:db8::1` and `[2001:db8::1]:1179`. Calico \
                      takes no host name and no range.",
        fires: manifest!("BGPPeer", "tor", "peerIP: 192.0.2.1/32", "asNumber: 64513"),
        passes: manifest!("BGPPeer", "tor", "peerIP: 192.0.2.1:1179", "asNumber: 64513"),
        ..CALICO_ERROR
    };

    pub const PEER_FIELDS_CLASH: Rule = Rule {
        code: "peer-fields-clash",
        summary: "A peer says the same thing in two ways.",
        explanation: "The near end is `node` or `nodeSelector`. The far end is one of `peerIP`, `peerSelector` and \
                      `localWorkloadSelector`. `nextHopMode` replaces `keepOriginalNextHop: true`.",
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
        summary: "A peer has `asNumber` with `peerSelector`, or lacks it with `localWorkloadSelector`.",
        explanation: "`peerSelector` picks Calico nodes, which have AS numbers of their own. A workload has none that \
                      Calico knows of.",
        fires: manifest!("BGPPeer", "reflectors", "peerSelector: has(reflector)", "asNumber: 64513"),
        passes: manifest!("BGPPeer", "reflectors", "peerSelector: has(reflector)"),
        check: &[upstream::BGP_PEER_CRD],
        ..CRD_ERROR
    };

    pub const PEER_GATEWAY: Rule = Rule {
        code: "peer-gateway",
        summary: "A peer's `reachableBy` has no `peerIP` of the same family.",
        explanation: "`reachableBy` is the gateway of a static route to `peerIP`. So it needs that address, and both \
                      are IPv4 or both IPv6.",
        fires: manifest!("BGPPeer", "tor", "peerSelector: has(reflector)", "reachableBy: 192.0.2.254"),
        passes: manifest!("BGPPeer", "tor", "peerIP: 198.51.100.1", "asNumber: 64513", "reachableBy: 192.0.2.254"),
        check: &[upstream::BGP_PEER_CRD],
        ..CRD_ERROR
    };

    pub const PEER_INCOMPLETE: Rule = Rule {
        code: "peer-incomplete",
        summary: "A peer names nobody to peer with, or an address without an AS number.",
        explanation: "Calico stores such a peer, but no session comes of it. An absent `asNumber` does not stand for \
                      the cluster's own: write it out for iBGP too.",
        fires: manifest!("BGPPeer", "tor", "peerIP: 192.0.2.1"),
        passes: manifest!("BGPPeer", "tor", "peerIP: 192.0.2.1", "asNumber: 64513"),
        ..LINT
    };

    pub const MESH_SETTING_WITHOUT_MESH: Rule = Rule {
        code: "mesh-setting-without-mesh",
        summary: "The node mesh is off and has a password or a restart time.",
        explanation: "Both apply to the sessions of the mesh only. A BGPPeer has its own `password` and \
                      `maxRestartTime`.",
        fires: manifest!("BGPConfiguration", "default", "nodeToNodeMeshEnabled: false", "nodeMeshMaxRestartTime: 2m"),
        passes: manifest!("BGPConfiguration", "default", "nodeToNodeMeshEnabled: true", "nodeMeshMaxRestartTime: 2m"),
        check: &[upstream::BGP_CONFIGURATION_CRD],
        ..CRD_ERROR
    };

    pub const CLUSTER_SETTING_ON_NODE: Rule = Rule {
        code: "cluster-setting-on-node",
        summary: "A BGPConfiguration other than `default` sets something that holds for the whole cluster.",
        explanation: "Only `default` may set `asNumber`, the three mesh fields and the three lists of Service \
                      addresses. Native CRDs store them elsewhere too, to no effect. A node's own AS number goes in \
                      its annotation `projectcalico.org/ASNumber`.",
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
        summary: "Communities are defined and there is no prefix advertisement.",
        explanation: "`communities` only gives values a name. Routes carry them once `prefixAdvertisements` says which \
                      routes.",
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
        explanation: "Operations change a route on its way through, and a rejected route goes nowhere.",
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
        explanation: "No route has such a length. Both are prefix lengths, so `min` is the smaller number and the \
                      larger network.",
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
        summary: "A Secret in the input is in the wrong namespace for what names it, or lacks the key.",
        explanation: "calico-node reads a BGP password from its own namespace: `calico-system` under the operator, \
                      `kube-system` without. If it finds none, the session runs without a password and the peer \
                      refuses it. The operator reads pull secrets from `tigera-operator`, and turns Degraded if one is \
                      missing.",
        fires: "installation:\n  image_pull_secrets: [mirror]\nmanifests:\n  \
                - {apiVersion: v1, kind: Secret, metadata: {name: mirror, namespace: calico-system}}\n",
        passes: "installation:\n  image_pull_secrets: [mirror]\nmanifests:\n  \
                 - {apiVersion: v1, kind: Secret, metadata: {name: mirror, namespace: tigera-operator}}\n",
        ..LINT
    };

    pub const PASSWORD_NOT_READABLE: Rule = Rule {
        code: "password-not-readable",
        summary: "The input has the Secret of a BGP password, and no Role that lets it be listed.",
        explanation: "calico-node may read no Secrets by default, and then opens the session without a password. It \
                      needs a Role with the verbs `list` and `watch` on the Secret, bound to the ServiceAccount \
                      `calico-node`. The binding is not checked. This is a warning because the cluster may have the \
                      Role already.",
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
        explanation: "The nodes then tell nobody their routes, and pods on different nodes lose each other the moment \
                      it is applied. It does no harm where Felix routes every pool: those with VXLAN, from 3.33 on \
                      those with IPIP, and those that `programClusterRoutes` gives it. This is a warning because the \
                      cluster may have peers already.",
        fires: "bgp_configurations:\n  default: {node_to_node_mesh_enabled: false}\n",
        passes: "bgp_configurations:\n  default: {node_to_node_mesh_enabled: false}\nbgp_peers:\n  \
                 spine: {peer_ip: 192.0.2.1, as_number: 64601}\n",
        ..LINT
    };

    pub const BGP_IS_DISABLED: Rule = Rule {
        code: "bgp-is-disabled",
        summary: "The input has BGP peers or advertisements, and the Installation has BGP off.",
        explanation: "With `bgp: Disabled` the nodes run no BGP daemon. The objects are stored, but no session comes \
                      up and nothing is advertised. BGP is off by default on EKS and with a cloud's CNI plugin.",
        fires: "installation:\n  calico_network: {bgp: Disabled}\nbgp_peers:\n  \
                spine: {peer_ip: 192.0.2.1, as_number: 64601}\n",
        passes: "installation:\n  calico_network: {bgp: Enabled}\nbgp_peers:\n  \
                 spine: {peer_ip: 192.0.2.1, as_number: 64601}\n",
        ..LINT
    };

    pub const IP_POOL_NEEDS_BGP: Rule = Rule {
        code: "ippool-needs-bgp",
        summary: "An IPPool needs BGP for its routes, and the Installation has BGP off.",
        explanation: "The operator checks this only for the Installation's own pools. The IPPool is stored and hands \
                      out addresses, but its pods cannot be reached from other nodes. An IPPool has no encapsulation \
                      by default.",
        fires: "installation:\n  calico_network: {bgp: Disabled, ip_pools: []}\nip_pools:\n  \
                pods: {cidr: 10.48.0.0/16, nat_outgoing: true}\n",
        passes: "installation:\n  calico_network: {bgp: Disabled, ip_pools: []}\nip_pools:\n  \
                 pods: {cidr: 10.48.0.0/16, nat_outgoing: true, vxlan_mode: Always}\n",
        ..LINT
    };

    pub const DUPLICATE_PEERING: Rule = Rule {
        code: "duplicate-peering",
        summary: "Two BGPPeers join the same nodes to the same address.",
        explanation: "A node has one session with an address, so only one of the two takes effect, and the other's AS \
                      number, password and filters are lost. It is usually a copy whose `peerIP` was not changed.",
        fires: "bgp_peers:\n  spine-1: {peer_ip: 192.0.2.1, as_number: 64601}\n  \
                spine-2: {peer_ip: 192.0.2.1, as_number: 64602}\n",
        passes: "bgp_peers:\n  spine-1: {peer_ip: 192.0.2.1, as_number: 64601}\n  \
                 spine-2: {peer_ip: 192.0.2.2, as_number: 64602}\n",
        ..LINT
    };

    pub const REFLECTOR_WITHOUT_CLUSTER_ID: Rule = Rule {
        code: "reflector-without-cluster-id",
        summary: "A node is labelled as a route reflector and has no cluster ID.",
        explanation: "The label only lets a BGPPeer select the node. It reflects routes once it has a \
                      `routeReflectorClusterID`. Without one the sessions come up, and its clients never hear of each \
                      other's pods.",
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
