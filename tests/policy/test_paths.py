"""The hops that `can-reach` shows, and what it asks for where the input leaves the way open."""

import pytest

from support.machine import ROOT
from support.manifests import manifest

NODE_PORT = (ROOT / "examples" / "services" / "node-port.yml").read_text()
NODES = """
nodes:
  w1: {address: 192.0.2.21/24, labels: {role: worker}}
  w2: {address: 192.0.2.22/24}
"""
AUTOMATIC = "kube_controllers: {controllers: {node: {hostEndpoint: {autoCreate: Enabled}}}}\n"
CLOSED_WORKERS = (
    "global_network_policies: {workers: {selector: {role: worker}, types: [Ingress]}}\n"
)


@pytest.fixture
def ask(calicogen):
    def ask(inventory, question, **more):
        answer = calicogen.call(
            "can_reach",
            inventory=inventory,
            **dict(zip(("from", "to", "port"), question.split(), strict=True)),
            **more,
        )
        assert answer["ok"], answer
        return answer["result"]

    return ask


def test_each_hop_has_the_packet_as_it_then_is(ask):
    inventory = NODE_PORT.replace("vxlan_mode: Always", "vxlan_mode: Never")
    hops = ask(inventory, "203.0.113.5 192.0.2.21 tcp/30080")["hops"]
    assert [(hop["kind"], hop["node"], hop["source"], hop["port"]) for hop in hops] == [
        ("egress", None, "203.0.113.5", "tcp/30080"),
        ("dnat", "w1", "203.0.113.5", "tcp/8080"),
        ("snat", "w1", "192.0.2.21", "tcp/8080"),
        ("ingress", "w2", "192.0.2.21", "tcp/8080"),
    ]


def test_a_local_traffic_policy_keeps_the_source_and_needs_a_backend_on_the_node(ask):
    local = NODE_PORT + "  externalTrafficPolicy: Local\n"
    assert ask(local, "203.0.113.5 192.0.2.22 tcp/30080")["verdict"] == "allow"
    elsewhere = ask(local, "203.0.113.5 192.0.2.21 tcp/30080")
    assert elsewhere["verdict"] == "deny"
    assert "this node has no backend" in elsewhere["hops"][-1]["reasons"][0]["text"]


def test_a_question_about_the_pod_itself_names_the_way_through_its_service(ask):
    answer = ask(NODE_PORT, "203.0.113.5 shop/web tcp/8080")
    assert answer["verdict"] == "allow"
    assert answer["notes"][-1].endswith("ask for a node's address on tcp/30080")


def test_what_an_undecided_answer_asks_for_decides_it(ask):
    def with_agent(more):
        return [NODE_PORT, {"workloads": {"mon/agent": {"host_network": True, **more}}}]

    question = "mon/agent svc/shop/web tcp/80"
    answer = ask(with_agent({}), question)
    assert answer["verdict"] == "undecided"
    assert "give the workload's `node`" in answer["notes"][-1]
    assert [ask(with_agent({"node": node}), question)["verdict"] for node in ("w1", "w2")] == [
        "deny",
        "allow",
    ]


def test_automatic_host_endpoints_have_their_nodes_labels(ask):
    def verdicts(inventory):
        questions = ("192.0.2.21 tcp/80", "192.0.2.21 tcp/22", "192.0.2.22 tcp/80")
        return [
            ask(inventory + CLOSED_WORKERS, f"203.0.113.5 {each}")["verdict"] for each in questions
        ]

    assert verdicts(NODES) == ["allow", "allow", "allow"]
    assert verdicts(NODES + AUTOMATIC) == ["deny", "allow", "allow"]
    assert verdicts(AUTOMATIC) == ["undecided", "allow", "undecided"]


def test_a_template_makes_an_endpoint_for_the_addresses_in_its_nets(ask):
    template = {
        "generateName": "lan",
        "interfaceCIDRs": ["192.0.2.22/32"],
        "labels": {"role": "worker"},
    }
    settings = {
        "autoCreate": "Enabled",
        "createDefaultHostEndpoint": "Disabled",
        "templates": [template],
    }
    inventory = [
        NODES + CLOSED_WORKERS,
        {"kube_controllers": {"controllers": {"node": {"hostEndpoint": settings}}}},
    ]
    hops = [ask(inventory, f"203.0.113.5 192.0.2.{last} tcp/80")["hops"][-1] for last in (21, 22)]
    assert [(hop["host_endpoint"], hop["verdict"]) for hop in hops] == [
        (None, "allow"),
        ("w2-lan-auto-hep", "deny"),
    ]


def test_failsafe_ports_that_leave_out_ssh_fail_the_expectation(calicogen):
    more = """
felix_configurations:
  default: {failsafe_inbound_host_ports: [{protocol: tcp, port: 22, net: 198.51.100.0/24}]}
expect:
  - {from: 198.51.100.5, to: 192.0.2.21, port: tcp/22, verdict: allow}
  - {from: 203.0.113.5, to: 192.0.2.21, port: tcp/22, verdict: allow}
"""
    found = calicogen.diagnostics("-", stdin=NODES + AUTOMATIC + CLOSED_WORKERS + more)
    assert [(each["code"], each["path"]) for each in found if each["severity"] == "error"] == [
        ("expectation-failed", "expect[1]")
    ]


@pytest.mark.parametrize(
    ("mode", "verdict"), [("Disabled", "allow"), ("Enabled", "deny"), ("Auto", "undecided")]
)
def test_the_data_plane_decides_whether_a_node_reaches_its_own_pod_through_a_service(
    ask, mode, verdict
):
    hosts = {
        "host_endpoints": {
            "w2": {"node": "w2", "interface_name": "eth0", "expected_ips": ["192.0.2.22"]}
        },
        "felix_configurations": {"default": {"nftables_mode": mode}},
    }
    assert ask([NODE_PORT, hosts], "192.0.2.22 svc/shop/web tcp/80")["verdict"] == verdict


@pytest.mark.parametrize(("mode", "kind"), [("ipip_mode", "IP-in-IP"), ("vxlan_mode", "VXLAN")])
def test_a_cross_subnet_pool_has_a_tunnel_only_between_subnets(ask, mode, kind):
    def tunnels(inventory):
        hops = ask(
            inventory.replace("vxlan_mode: Always", f"{mode}: CrossSubnet"),
            "192.0.2.21 shop/web 8080",
        )["hops"]
        return [hop["text"] for hop in hops if hop["kind"] == "tunnel"]

    assert tunnels(NODE_PORT) == []
    assert tunnels(NODE_PORT.replace("192.0.2.22/24", "198.51.100.22/24")) == [
        f"{kind} tunnel from w1 to w2"
    ]


def test_a_tier_of_a_later_release_is_not_built_in(ask):
    inventory = """
workloads: {shop/web: {}, shop/api: {}}
global_network_policies:
  kube-admin.x: {tier: kube-admin, selector: all(), ingress: [{action: Allow, ports: [443]}]}
"""
    verdicts = [
        ask(inventory, "shop/web shop/api tcp/80", release=each)["verdict"]
        for each in ("3.31", "3.32")
    ]
    assert verdicts == ["undecided", "allow"]


def test_a_node_without_an_address_is_not_taken_to_be_near_the_others(ask):
    inventory = """
workloads: {shop/web: {node: w1}, mon/agent: {host_network: true}}
network_policies:
  shop/web: {ingress: [{action: Allow, source: {nets: [192.0.2.0/24]}}]}
"""
    verdicts = [
        ask(NODES + inventory + more, "mon/agent shop/web tcp/80")["verdict"]
        for more in ("", "cluster: {node_cidrs: [192.0.2.0/24]}")
    ]
    assert verdicts == ["undecided", "allow"]


@pytest.mark.parametrize(
    ("spec", "verdict"),
    [
        ({"clusterIP": "None"}, "allow"),
        ({"clusterIP": "None", "ports": [{"port": 80, "targetPort": "http"}]}, "allow"),
        ({"ports": [{"port": 80}]}, "deny"),
        ({"type": "ExternalName", "externalName": "db.example.com"}, "undecided"),
        ({"selector": {}, "ports": [{"port": 5432}]}, "undecided"),
    ],
)
def test_only_a_service_that_kube_proxy_serves_needs_the_port(ask, spec, verdict):
    workloads = {"workloads": {"shop/web": {}, "shop/db": {"labels": {"app": "db"}}}}
    service = manifest("v1", "Service", "db", "shop", spec={"selector": {"app": "db"}, **spec})
    assert ask([workloads, service], "shop/web svc/shop/db tcp/5432")["verdict"] == verdict


def test_a_host_port_is_not_taken_for_the_nodes_own(ask):
    containers = [{"name": "main", "ports": [{"containerPort": 8443, "hostPort": 443}]}]
    spec = {"nodeName": "w1", "containers": containers}
    inventory = [NODES, manifest("v1", "Pod", "gateway", "shop", spec=spec)]
    questions = ("192.0.2.21 tcp/443", "192.0.2.21 tcp/8443", "192.0.2.22 tcp/443")
    verdicts = [ask(inventory, f"203.0.113.5 {each}")["verdict"] for each in questions]
    assert verdicts == ["undecided", "allow", "allow"]


def test_a_service_is_no_source(calicogen):
    question = ["--from", "svc/shop/web", "--to", "shop/web", "--port", "80"]
    done = calicogen("policy", "can-reach", "-", *question, stdin=NODE_PORT, status=2)
    assert "is a Service, which opens no connections" in done.stderr


def test_a_cluster_policy_needs_the_port_of_a_protocol(calicogen):
    policy = """
apiVersion: policy.networking.k8s.io/v1alpha2
kind: ClusterNetworkPolicy
metadata: {name: web}
spec:
  tier: Admin
  priority: 1
  subject: {namespaces: {matchLabels: {team: shop}}}
  ingress: [{action: Accept, from: [{namespaces: {}}], protocols: [{tcp: {}}]}]
"""
    found = calicogen.diagnostics("-", stdin=policy)
    assert [(each["code"], each["path"]) for each in found] == [
        ("invalid-kubernetes-policy", "spec.ingress[0].protocols[0].tcp")
    ]


def test_a_later_manifest_replaces_the_node_selector_of_an_earlier_one(ask):
    def node(name, address, **labels):
        status = {"addresses": [{"type": "InternalIP", "address": address}]}
        labels["kubernetes.io/hostname"] = name
        return manifest("v1", "Node", name, labels=labels, status=status)

    def agent(**spec):
        spec = {"template": {"spec": {"hostNetwork": True, **spec}}}
        return manifest("apps/v1", "Deployment", "agent", "shop", spec=spec)

    nodes = [node("w1", "192.0.2.21", role="worker"), node("w2", "192.0.2.22")]
    inputs = [AUTOMATIC + CLOSED_WORKERS, *nodes, agent(nodeSelector={"role": "worker"})]
    question = "203.0.113.5 shop/agent tcp/80"
    assert ask(inputs, question)["verdict"] == "deny"
    assert ask([*inputs, agent()], question)["verdict"] == "undecided"
