"""Seeded clusters of three nodes, with pods, host endpoints, Services, NAT and policies of every kind."""

import random
from dataclasses import dataclass
from typing import Any

from support.apiserver import Manifest
from support.felix import API_PORT, OUTSIDE, POD_RANGE, ROUTER, calico, node
from support.netns import Packet

# The first two share a subnet.
NODES = {1: "172.21.1.2", 2: "172.21.1.3", 3: "172.21.3.2"}
NAMESPACES, APPS = ("shop", "ops"), ("web", "api", "db")
PORTS, NODE_PORTS = (22, 53, 80, 443, 8080, 9100), (30080, 30081, 30082, 30083)
LOAD_BALANCER = "192.0.2.81"
NETS = (
    *(POD_RANGE, "10.48.1.0/26", "10.48.2.0/26", "10.48.1.1/32", "10.48.3.1/32", "10.96.0.0/16"),
    *("172.21.0.0/16", "172.21.1.2/32", "172.21.3.0/24", "203.0.113.0/24", "198.51.100.0/24"),
)


@dataclass(frozen=True)
class Probe:
    """A packet, and the same as a question."""

    packet: Packet
    source: str
    destination: str
    is_to_service: bool


class RandomCluster:
    """`objects` is all that the cluster holds, and `probes()` what to send."""

    def __init__(self, seed: int) -> None:
        self.seed, self.random = seed, random.Random(seed)
        self.dataplane = ("iptables", "nftables")[seed % 2]
        self.vxlan = self.pick("Always", "Always", "CrossSubnet", "Never")
        pool = {"cidr": POD_RANGE, "vxlanMode": self.vxlan, "natOutgoing": self.chance(0.7)}
        self.pods = [self.pod(number) for number in range(8)]
        self.services = [self.service(number) for number in range(4)]
        self.objects: list[Manifest] = [
            *(node(number, f"{at}/24", self.vxlan != "Never") for number, at in NODES.items()),
            calico("IPPool", "pods", pool),
            *self.felix_configurations(),
            *(each for name in NAMESPACES for each in self.namespace(name)),
            *self.pods,
            *(each for service in self.services for each in (service, self.slice(service))),
            *(each for number in NODES for each in self.host_endpoints(number)),
            calico("GlobalNetworkSet", "listed", {"nets": self.some(NETS)}, labels={"app": "db"}),
            calico(
                "Tier", "early", {"order": 10, "defaultAction": self.pick("Pass", "Pass", "Deny")}
            ),
            *(self.host_policy(number) for number in range(self.random.randint(1, 6))),
            *(self.pod_policy(number) for number in range(self.random.randint(1, 5))),
        ]

    def pick(self, *options: Any) -> Any:
        return self.random.choice(options)

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def some(self, options: tuple[Any, ...], most: int = 3) -> list[Any]:
        return self.random.sample(options, self.random.randint(1, most))

    def felix_configurations(self) -> list[Manifest]:
        def ports() -> list[Manifest]:
            more = [
                {"protocol": self.pick("tcp", "udp"), "port": port} for port in self.some(PORTS)
            ]
            if self.chance(0.5):
                more[0]["net"] = self.pick(*NETS)
            return [{"protocol": "tcp", "port": API_PORT}, *more]

        def spec() -> Manifest:
            keys = self.some(("failsafeInboundHostPorts", "failsafeOutboundHostPorts"), 2)
            spared = {"natOutgoingExclusions": "IPPoolsAndHostIPs"} if self.chance(0.2) else {}
            return {**{key: ports() for key in keys}, **spared}

        specs = {name: spec() for name in ("default", "node.node-2") if self.chance(0.35)}
        # Every fifth cluster does not say which data plane it has.
        if self.seed % 5:
            mode = "Enabled" if self.dataplane == "nftables" else "Disabled"
            specs.setdefault("default", {})["nftablesMode"] = mode
        return [calico("FelixConfiguration", name, each) for name, each in specs.items()]

    def namespace(self, name: str) -> list[Manifest]:
        metadata = {"name": name, "labels": {"team": self.pick("a", "b")}}
        account = {"name": "default", "namespace": name}
        return [
            {"apiVersion": "v1", "kind": "Namespace", "metadata": metadata},
            {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": account},
        ]

    def pod(self, number: int) -> Manifest:
        at, is_on_host = self.pick(*NODES), number >= 6
        port = self.pick(*PORTS[2:])
        container = {
            "name": "main",
            "image": "app",
            "ports": [{"name": "main", "containerPort": port}],
        }
        labels = {"app": self.pick(*APPS), "id": f"p{number}"}
        return {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {
                "name": f"p{number}",
                "namespace": self.pick(*NAMESPACES),
                "labels": labels,
            },
            "spec": {
                "nodeName": f"node-{at}",
                "hostNetwork": is_on_host,
                "containers": [container],
            },
            "status": {
                "phase": "Running",
                "hostIP": NODES[at],
                "podIP": NODES[at] if is_on_host else f"10.48.{at}.{10 + number}",
            },
        }

    def service(self, number: int) -> Manifest:
        metadata, key = self.pick(*self.pods)["metadata"], self.pick("id", "id", "id", "app")
        protocol = self.pick("TCP", "TCP", "UDP")
        target = "main" if protocol == "TCP" and self.chance(0.4) else self.pick(*PORTS)
        port = {
            "name": "one",
            "protocol": protocol,
            "port": self.pick(*PORTS),
            "targetPort": target,
        }
        spec = {
            "clusterIP": f"10.96.0.{10 + number}",
            "selector": {key: metadata["labels"][key]},
            "ports": [port],
            "internalTrafficPolicy": self.pick("Cluster", "Cluster", "Cluster", "Local"),
        }
        if number > 0:
            port["nodePort"] = NODE_PORTS[number]
            spec |= {
                "type": "NodePort",
                "externalTrafficPolicy": self.pick("Cluster", "Cluster", "Local"),
            }
        if number == 3:
            spec["externalIPs"] = ["192.0.2.80"]
        metadata = {"name": f"s{number}", "namespace": metadata["namespace"]}
        service = {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec}
        if number == 2:
            spec["type"] = "LoadBalancer"
            service["status"] = {"loadBalancer": {"ingress": [{"ip": LOAD_BALANCER}]}}
            if self.chance(0.4):
                spec["loadBalancerSourceRanges"] = self.some(NETS)
        return service

    def slice(self, service: Manifest) -> Manifest:
        """What the EndpointSlice controller would write. Pods that differ in a named port get that of the first."""
        namespace, spec = service["metadata"]["namespace"], service["spec"]
        pods = [
            pod
            for pod in self.pods
            if pod["metadata"]["namespace"] == namespace
            and spec["selector"].items() <= pod["metadata"]["labels"].items()
        ]
        (port,) = spec["ports"]
        number = port["targetPort"]
        if number == "main":
            number = pods[0]["spec"]["containers"][0]["ports"][0]["containerPort"]
            for pod in pods:
                pod["spec"]["containers"][0]["ports"][0]["containerPort"] = number
        labels = {"kubernetes.io/service-name": service["metadata"]["name"]}
        return {
            "apiVersion": "discovery.k8s.io/v1",
            "kind": "EndpointSlice",
            "metadata": {**service["metadata"], "labels": labels},
            "addressType": "IPv4",
            "endpoints": [
                {"addresses": [pod["status"]["podIP"]], "nodeName": pod["spec"]["nodeName"]}
                for pod in pods
            ],
            "ports": [{"name": "one", "protocol": port["protocol"], "port": number}],
        }

    def host_endpoints(self, number: int) -> list[Manifest]:
        def endpoint(interface: str) -> Manifest:
            spec: Manifest = {"node": f"node-{number}", "expectedIPs": [NODES[number]]}
            if interface:
                spec["interfaceName"] = interface
            if interface == "*" and self.vxlan != "Never" and self.chance(0.7):
                spec["expectedIPs"].append(f"10.48.{number}.1")
            if self.chance(0.7):
                spec["profiles"] = ["projectcalico-default-allow"]
            name = f"node-{number}-{'all' if interface == '*' else 'uplink'}"
            return calico("HostEndpoint", name, spec, labels={"host": self.pick("edge", "core")})

        return [*map(endpoint, self.pick((), ("*",), ("*",), ("eth0",), ("",), ("*", "eth0")))]

    def peer(self, is_namespaced: bool) -> Manifest:
        selector = self.pick(
            f"app == '{self.pick(*APPS)}'", "has(host)", "host == 'edge'", "has(app)"
        )
        scope = {"namespaceSelector": self.pick("all()", "team == 'a'")} if self.chance(0.3) else {}
        if is_namespaced and "host" in selector:
            scope = {"namespaceSelector": "global()"}
        return self.pick(  # type: ignore[no-any-return]
            {},
            {"nets": self.some(NETS)},
            {"nets": self.some(NETS)},
            {"notNets": self.some(NETS)},
            {"selector": selector, **scope},
            {"selector": selector, **scope},
            {"notSelector": selector},
        )

    def rule(self, direction: str, is_namespaced: bool) -> Manifest:
        far, near = (
            ("source", "destination") if direction == "ingress" else ("destination", "source")
        )
        rule: Manifest = {"action": self.pick("Allow", "Allow", "Allow", "Deny", "Pass")}
        if self.chance(0.1):
            metadata = self.pick(*self.services)["metadata"]
            return {**rule, far: {"services": metadata}}
        rule[far] = self.peer(is_namespaced)
        rule[near] = self.peer(is_namespaced) if self.chance(0.2) else {}
        if self.chance(0.6):
            rule["protocol"] = self.pick("TCP", "TCP", "UDP")
            ports = self.some((*PORTS, "30000:32767", NODE_PORTS[1], 4789, "main"), 5)
            rule["destination"][self.pick("ports", "ports", "notPorts")] = ports
        return rule

    def policy(self, kind: str, name: str, spec: Manifest, **metadata: str) -> Manifest:
        directions = ["ingress"] if spec.get("preDNAT") else self.some(("ingress", "egress"), 2)
        tier = self.pick("default", "default", "early")
        spec |= {
            "tier": tier,
            "order": self.pick(1, 2, 3),
            "types": [each.title() for each in directions],
        }
        for direction in directions:
            count = self.random.randint(1, 4)
            spec[direction] = [self.rule(direction, bool(metadata)) for _ in range(count)]
            if self.chance(0.35):
                spec[direction].append({"action": self.pick("Allow", "Pass")})
        return calico(kind, f"{tier}.{name}", spec, **metadata)

    def host_policy(self, number: int) -> Manifest:
        options = self.pick(
            (), (), ("applyOnForward",), ("applyOnForward",), ("preDNAT",), ("doNotTrack",)
        )
        spec: Manifest = dict.fromkeys([*options, *(["applyOnForward"] if options else [])], True)
        spec["selector"] = self.pick(
            "has(host)", "has(host)", "host == 'edge'", "host == 'core'", "all()"
        )
        return self.policy("GlobalNetworkPolicy", f"hosts-{number}", spec)

    def pod_policy(self, number: int) -> Manifest:
        app, namespace = self.pick(*APPS), self.pick(*NAMESPACES)
        if self.chance(0.75):
            selector = self.pick(f"app == '{app}'", f"app != '{app}'")
            return self.policy(
                "NetworkPolicy", f"pods-{number}", {"selector": selector}, namespace=namespace
            )
        peers = [
            {"ipBlock": {"cidr": self.pick(*NETS)}},
            {"podSelector": {}, "namespaceSelector": {}},
        ]
        rule = {
            "from": self.some(tuple(peers), 2),
            "ports": [{"port": port} for port in self.some(PORTS)],
        }
        return {
            "apiVersion": "networking.k8s.io/v1",
            "kind": "NetworkPolicy",
            "metadata": {"name": f"plain-{number}", "namespace": namespace},
            "spec": {"podSelector": {"matchLabels": {"app": app}}, "ingress": [rule]},
        }

    def probes(self, count: int) -> list[Probe]:
        """Distinct probes from pods, nodes and the outside, to all of those and to Services."""
        found: dict[Probe, None] = {}
        while len(found) < count:
            (sender, source, bound), (name, address, port, is_service) = (
                self.source(),
                self.destination(),
            )
            if sender != ROUTER or address not in OUTSIDE:
                found[Probe(Packet(sender, address, port, bound), source, name, is_service)] = None
        return list(found)

    def source(self) -> tuple[str, str, str | None]:
        """The namespace that sends, its name in a question, and the address to bind."""
        if self.chance(0.2):
            address = self.pick(*OUTSIDE)
            return ROUTER, address, address
        if self.chance(0.2):
            number = self.pick(*NODES)
            return f"node-{number}", NODES[number], None
        pod = self.pick(*self.pods)
        return (
            (pod["spec"]["nodeName"] if pod["spec"]["hostNetwork"] else _name(pod)),
            _name(pod),
            None,
        )

    def destination(self) -> tuple[str, str, str, bool]:
        """Its name in a question, its address, the port, and whether it is a Service."""
        if self.chance(0.4):
            service = self.pick(*self.services)
            spec, (port,) = service["spec"], service["spec"]["ports"]
            protocol = port["protocol"].lower()
            if "nodePort" in port and self.chance(0.6):
                address = self.pick(*NODES.values())
                return address, address, f"{protocol}/{port['nodePort']}", True
            balancers = [LOAD_BALANCER] if "status" in service else []
            address = self.pick(spec["clusterIP"], *spec.get("externalIPs", []), *balancers)
            is_named = address == spec["clusterIP"] and self.chance(0.5)
            return (
                f"svc/{_name(service)}" if is_named else address,
                address,
                f"{protocol}/{port['port']}",
                True,
            )
        port = f"{self.pick('tcp', 'tcp', 'udp')}/{self.pick(*PORTS)}"
        if self.chance(0.12):
            port = self.pick("icmp/8", "icmp/8", "icmp/0", "udp/4789")
        if self.chance(0.6):
            pod = self.pick(*self.pods)
            return _name(pod), pod["status"]["podIP"], port, False
        tunnels = [f"10.48.{self.pick(*NODES)}.1"] if self.vxlan != "Never" else []
        address = self.pick(*NODES.values(), *OUTSIDE, *tunnels)
        return address, address, port, False


def _name(manifest: Manifest) -> str:
    return f"{manifest['metadata']['namespace']}/{manifest['metadata']['name']}"
