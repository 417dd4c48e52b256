# Valid manifests of every kind, in 3.31 and later, for the differential test to mutate.
- kind: Installation
  name: default
  spec:
    cni: {type: Calico}
    calicoNetwork:
      bgp: Disabled
      nodeAddressAutodetectionV4: {interface: eth.*}
      ipPools: [{cidr: 10.48.0.0/16, encapsulation: VXLAN}]
- kind: Installation
  name: default
  spec:
    controlPlaneTolerations: [{key: edge, operator: Exists}]
    calicoNodeDaemonSet:
      spec:
        template:
          spec:
            containers: [{name: calico-node, resources: {limits: {cpu: 500m, memory: 1Gi}}}]
- {kind: APIServer, name: default, spec: {apiServerDeployment: {spec: {minReadySeconds: 5}}}}
- {kind: Goldmane, name: default, spec: {}}
- {kind: Whisker, name: default, spec: {notifications: Disabled}}
- {kind: GatewayAPI, name: default, spec: {crdManagement: Reconcile}}
- {kind: CalicoNodeStatus, name: n1, spec: {node: n1, classes: [Agent, BGP], updatePeriodSeconds: 60}}
- {kind: ImageSet, name: calico-v3.33.0, spec: {images: [{image: calico/node, digest: "sha256:00"}]}}
- kind: NetworkPolicy
  name: api
  spec: &policy
    selector: app == 'api'
    types: [Ingress, Egress]
    ingress:
      - {action: Allow, protocol: TCP, source: {nets: [192.0.2.0/24]}, destination: {ports: [80, "90:99", http]}}
    egress:
      - {action: Allow, destination: {services: {name: db, namespace: data}}}
- kind: NetworkPolicy
  name: ping
  spec: &ping
    ingress: [{action: Allow, protocol: ICMP, ipVersion: 4, icmp: {type: 8, code: 0}}]
- kind: NetworkPolicy
  name: web
  spec:
    ingress: [{action: Allow, protocol: TCP, http: {methods: [GET], paths: [{prefix: /api}]}}]
- {kind: StagedNetworkPolicy, name: api, spec: *policy}
- {kind: StagedNetworkPolicy, name: api, spec: {stagedAction: Delete}}
- {kind: GlobalNetworkPolicy, name: api, spec: *policy}
- kind: GlobalNetworkPolicy
  name: security.edge
  spec: &edge
    tier: security
    preDNAT: true
    applyOnForward: true
    ingress: [{action: Deny, source: {namespaceSelector: global(), selector: has(blocked)}}]
- {kind: StagedGlobalNetworkPolicy, name: ping, spec: *ping}
- {kind: StagedGlobalNetworkPolicy, name: security.edge, spec: *edge}
- kind: StagedKubernetesNetworkPolicy
  name: api
  spec:
    podSelector: {matchLabels: {app: api}}
    ingress: [{from: [{ipBlock: {cidr: 192.0.2.0/24}}], ports: [{port: 80, endPort: 90}]}]
- {kind: NetworkSet, name: office, spec: {nets: [192.0.2.0/24, 198.51.100.7]}}
- {kind: GlobalNetworkSet, name: office, spec: {nets: ["2001:db8::/64"]}}
- {kind: IPPool, name: pods, spec: {cidr: 10.48.0.0/16, ipipMode: Always, blockSize: 26}}
- {kind: IPPool, name: pods, spec: {cidr: "fd00:48::/64", vxlanMode: Always, allowedUses: [Workload]}}
- {kind: IPPool, name: services, spec: {cidr: 198.51.100.0/24, allowedUses: [LoadBalancer]}}
- {kind: IPReservation, name: printers, spec: {reservedCIDRs: [10.48.0.0/28]}}
- {kind: BGPPeer, name: tor, spec: {peerIP: 192.0.2.1, asNumber: 64513, reachableBy: 192.0.2.254}}
- {kind: BGPPeer, name: reflectors, spec: {nodeSelector: all(), peerSelector: has(reflector)}}
- {kind: BGPPeer, name: guests, spec: {localWorkloadSelector: has(vm), asNumber: 64513, nextHopMode: Keep}}
- kind: BGPConfiguration
  name: default
  spec:
    nodeToNodeMeshEnabled: false
    communities: [{name: edge, value: "64512:7"}]
    prefixAdvertisements: [{cidr: 10.48.0.0/16, communities: [edge]}]
- {kind: BGPConfiguration, name: node.node1, spec: {logSeverityScreen: Debug}}
- kind: BGPFilter
  name: edge
  spec:
    exportV4: [{action: Accept, cidr: 10.48.0.0/16, matchOperator: In, prefixLength: {min: 16, max: 26}}]
    importV6: [{action: Reject}]
- kind: HostEndpoint
  name: node1
  spec: {node: node1, interfaceName: eth0, ports: [{name: ssh, port: 22, protocol: TCP}]}
- {kind: FelixConfiguration, name: default, spec: {natOutgoingAddress: 192.0.2.1}}
- {kind: FelixConfiguration, name: node.node1, spec: {routeTableRanges: [{min: 1, max: 250}]}}
- {kind: FelixConfiguration, name: default, spec: {routeTableRange: {min: 1, max: 250}, deviceRouteSourceAddressIPv6: "2001:db8::1"}}
- {kind: Tier, name: security, spec: {order: 200}}
- {kind: Tier, name: default, spec: {order: 1000000, defaultAction: Deny}}
- {kind: Tier, name: kube-admin, spec: {order: 1000, defaultAction: Pass}}
