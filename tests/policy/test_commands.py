"""The `policy` commands and operations: their inputs, outputs and exit statuses."""

import json

import pytest

from support.layers import write_tree
from support.machine import ROOT
from support.manifests import kubernetes_policy, manifest, stream

SHOP = ROOT / "examples" / "shop.yml"
WEB_TO_API = ["--from", "shop/web", "--to", "shop/api", "--port", "tcp/3000"]
WORKLOADS = "workloads: {shop/web: {labels: {app: web}}, shop/api: {labels: {app: api}}}\n"
POD_SPEC = {"containers": [{"name": "main", "image": "x"}]}


def template(kind, name):
    pod = {"metadata": {"labels": {"app": name}}, "spec": POD_SPEC}
    return manifest("apps/v1", kind, name, "shop", spec={"template": pod})


def closed(name):
    return kubernetes_policy(name, "shop", podSelector={"matchLabels": {"app": name}})


def test_the_answer_names_tier_policy_rule_file_and_line(calicogen):
    answer = json.loads(calicogen("policy", "can-reach", SHOP, *WEB_TO_API, "-o", "json").stdout)
    (reason,) = answer["ingress"]["reasons"]
    (source,) = reason["sources"]
    assert (answer["verdict"], reason["tier"]) == ("allow", "default")
    assert (source["policy"], source["rule"], source["file"]) == (
        "NetworkPolicy/shop/api",
        "ingress[0]",
        str(SHOP),
    )
    assert "{app: web}" in SHOP.read_text().splitlines()[source["line"] - 1]


def test_a_rule_after_a_split_one_keeps_its_written_number(calicogen):
    rules = "[{action: Deny, ports: [53/UDP, 53/TCP]}, {action: Allow}]"
    inventory = f"{WORKLOADS}network_policies: {{shop/api: {{ingress: {rules}}}}}"
    assert (
        "rule ingress[1] "
        in calicogen("policy", "can-reach", "-", *WEB_TO_API, stdin=inventory).stdout
    )


@pytest.mark.parametrize(
    ("policy", "flags", "status", "said"),
    [
        (
            "ingress: [{action: Allow, http: {methods: [GET]}}]",
            [],
            2,
            "undecided: shop/web -> shop/api",
        ),
        ("ingress: [{action: Alow}]", [], 2, "Allow"),
        ("staged: true, types: [Ingress]", [], 0, "no policy selects"),
        ("staged: true, types: [Ingress]", ["--staged"], 1, "StagedNetworkPolicy/shop/api"),
        ("ingress: [{action: Allow, ipVersion: 4}]", ["--ipv6"], 1, "over IPv6"),
        (
            "ingress: [{action: Allow, protocol: TCP, source: {ports: [7]}}]",
            ["--source-port", 7],
            0,
            "allow:",
        ),
        (
            "ingress: [{action: Allow, source: {namespaceSelector: has(team)}}]",
            [],
            1,
            "shop is not in the input",
        ),
    ],
)
def test_can_reach_statuses(calicogen, policy, flags, status, said):
    inventory = f"{WORKLOADS}network_policies: {{shop/api: {{{policy}}}}}"
    done = calicogen(
        "policy", "can-reach", "-", *WEB_TO_API, *flags, stdin=inventory, status=status
    )
    assert said in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("source", "port", "said"),
    [
        ("shop/wbe", "tcp/80", "did you mean `shop/web`?"),
        ("web", "tcp/80", "NAMESPACE/NAME"),
        ("10.0.0.0/8", "tcp/80", "single IP address"),
        ("shop/web", "tcp/70000", "such as tcp/80"),
        ("fd00::1", "icmp/8", "no IP family in common"),
    ],
)
def test_a_bad_question_says_what_is_wrong(calicogen, source, port, said):
    done = calicogen(
        "policy", "can-reach", SHOP, "--from", source, "--to", "shop/api", "--port", port, status=2
    )
    assert said in done.stderr
    assert done.stdout == ""


def test_a_failed_expectation_stops_render_and_not_the_questions(calicogen):
    inventory = (
        WORKLOADS + "expect: [{from: shop/web, to: shop/api, port: tcp/3000, verdict: deny}]"
    )
    assert calicogen("render", "-", stdin=inventory, status=1).stdout == ""
    assert not calicogen.call("to_yaml", inventory=inventory)["ok"]
    calicogen("policy", "can-reach", "-", *WEB_TO_API, stdin=inventory)


def test_workloads_come_from_templates(calicogen):
    manifests = [
        template("Deployment", "web"),
        template("StatefulSet", "db"),
        template("DaemonSet", "agent"),
    ]
    lines = calicogen(
        "policy", "map", "-", stdin=stream(*manifests, closed("db"), closed("agent"))
    ).stdout
    assert [line for line in lines.splitlines() if "0.0.0.0/0" not in line] == [
        f"shop/{name} -> shop/web: all" for name in ("agent", "db", "web")
    ]


def test_the_map_groups_replicas_until_a_policy_tells_them_apart(calicogen):
    def replica(number):
        owner = {"kind": "StatefulSet", "name": "db", "controller": True}
        name, status = f"db-{number}", {"podIP": f"10.0.0.{number}"}
        pod = manifest("v1", "Pod", name, "shop", {"app": name}, status=status)
        pod["metadata"]["ownerReferences"] = [owner]
        return pod

    def rows(*more):
        parties = calicogen.call("map", inventory=[replica(0), replica(1), *more])["result"][
            "parties"
        ]
        return {party["name"]: party["pods"] for party in parties if party["kind"] == "pods"}

    assert rows() == {"shop/db": ["db-0", "db-1"]}
    assert rows(closed("db-0")) == {"shop/db-0": ["db-0"], "shop/db-1": ["db-1"]}


def test_names_stay_text_in_dot_and_on_the_terminal(calicogen):
    inventory = json.dumps({"workloads": {'shop/a"] \\\x1b[2J\n': {}}})
    assert (
        '"shop/a\\"] \\\\\\\\u{1b}[2J\\\\n" -> '
        in calicogen("policy", "map", "-", "-o", "dot", stdin=inventory).stdout
    )
    for command in ("map", "tables"):
        assert "\x1b" not in calicogen("policy", command, "-", stdin=inventory).stdout


def test_a_map_past_the_limit_is_refused_until_namespaces_are_chosen(calicogen):
    inventory = json.dumps(
        {"workloads": {f"team-{number // 2}/app-{number}": {} for number in range(5001)}}
    )
    assert (
        "choose some namespaces"
        in calicogen("policy", "map", "-", stdin=inventory, status=2).stderr
    )
    assert (
        "team-7/app-14 -> team-7/app-15: all"
        in calicogen("policy", "map", "-", "-n", "team-7", stdin=inventory).stdout
    )


@pytest.mark.parametrize("command", [["map", SHOP], ["diff", "--before", SHOP, "--after", SHOP]])
def test_a_misspelt_namespace_is_refused(calicogen, command):
    said = calicogen("policy", *command, "-n", "edge,shpo", status=2).stderr
    assert "there is no namespace `shpo`; did you mean `shop`?" in said


def test_manifests_that_no_verdict_depends_on_are_counted(calicogen):
    other = manifest("cilium.io/v2", "CiliumNetworkPolicy", "a")
    manifests = stream(template("Deployment", "web"), closed("web"), other)
    said = calicogen("policy", "map", "-", stdin=manifests).stderr
    assert said == "note: passed over 1 manifest of other kinds\n"


def test_diff_takes_shared_inputs_and_tells_a_difference_by_its_status(calicogen, tmp_path):
    files = {
        "pods": WORKLOADS,
        "old": stream(closed("api")),
        "new": stream(closed("web")),
        "bad": "tiers: 3",
    }
    write_tree(tmp_path, files)

    def diff(after, status, *more):
        sides = ("--before", "old", "--after", after)
        return calicogen("policy", "diff", *more, *sides, cwd=tmp_path, status=status)

    lines = diff("new", 1, "pods").stdout.splitlines()
    assert "+ opened shop/web -> shop/api: all" in lines
    assert "- closed 0.0.0.0/0 -> shop/web: all" in lines
    assert json.loads(diff("old", 0, "pods", "-o", "json").stdout) == {"changes": []}
    assert "there are no pods" in diff("new", 2).stderr
    assert diff("bad", 2, "pods").stdout == ""


API_SERVER_POD = """
apiVersion: v1
kind: Pod
metadata: {name: kube-apiserver, namespace: kube-system}
spec: {hostNetwork: true, containers: [{name: main, image: x}]}
status: {podIP: 192.0.2.10}
"""
API_SERVER_SLICE = """
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: kubernetes, namespace: default, labels: {kubernetes.io/service-name: kubernetes}}
endpoints: [{addresses: [192.0.2.10]}]
ports: [{name: https, port: 6443}]
"""


@pytest.mark.parametrize("api_server", [API_SERVER_POD, API_SERVER_SLICE], ids=["pod", "slice"])
def test_a_side_without_pods_takes_the_backends_of_services_too(calicogen, api_server):
    to = {"services": {"name": "kubernetes", "namespace": "default"}}
    policy = {"selector": "all()", "egress": [{"action": "Allow", "destination": to}]}
    policies = {"network_policies": {"shop/to-api-server": policy}}
    answer = calicogen.call("policy_diff", before=[WORKLOADS, api_server, policies], after=policies)
    assert answer["result"] == {"changes": []}


def test_no_connection_has_the_source_port_0(calicogen):
    question = {"from": "shop/web", "to": "shop/api", "port": "tcp/80", "source_port": 0}
    answer = calicogen.call("can_reach", inventory=WORKLOADS, **question)
    assert answer["error"].startswith("the request's `source_port` is unusable")


def test_the_operations_answer_as_the_commands_do(calicogen):
    inventory = SHOP.read_text()
    question = {"from": "shop/web", "to": "shop/db", "port": "tcp/5432"}
    assert (
        calicogen.call("can_reach", inventory=inventory, **question)["result"]["verdict"] == "deny"
    )
    assert "no pod or workload" in calicogen.call("can_reach", inventory={}, **question)["error"]
    mapped = json.loads(calicogen("policy", "map", SHOP, "-o", "json").stdout)
    assert calicogen.call("map", inventory=inventory)["result"] == mapped
    assert calicogen.call("map", inventory=inventory, format="dot")["result"].startswith("digraph")


def test_pods_and_policies_come_from_a_cluster(calicogen, apiservers, upstream):
    server = apiservers()
    server.load_crds(
        upstream / "calico-3.33" / "v3_projectcalico_org.yaml", kinds=["NetworkPolicy", "Tier"]
    )
    server.add_namespaces("shop")
    assert server.create(manifest("v1", "ServiceAccount", "default", "shop")).ok
    for number, name in enumerate(["web", "api"], 1):
        pod = manifest("v1", "Pod", name, "shop", {"app": name}, spec=POD_SPEC)
        assert server.create(pod).ok
        server.apply({**pod, "status": {"podIP": f"10.0.0.{number}"}}, subresource="status")
    assert server.create(closed("api")).ok
    live = ["--kubeconfig", server.kubeconfig]

    denied = calicogen("policy", "can-reach", *live, *WEB_TO_API, status=1).stdout
    assert "KubernetesNetworkPolicy/shop/api" in denied
    opening = "network_policies: {shop/in: {ingress: [{action: Allow, source: {nets: [10.0.0.1/32]}, ports: [3000]}]}}"
    calicogen("policy", "can-reach", "-", *live, *WEB_TO_API, stdin=opening)
    changes = calicogen("policy", "diff", *live, "--after", "-", stdin=opening, status=1).stdout
    assert "+ opened shop/web -> shop/api: tcp/3000" in changes
    policy = calicogen.call("render", inventory=opening)["result"][0]
    assert server.create(policy).ok
    # Nothing fills in `types` on this server, and Felix then enforces the policy in both directions.
    denied = calicogen("policy", "can-reach", *live, *WEB_TO_API, status=1).stdout
    assert "egress from shop/web: deny" in denied
    server.patch(policy, {"spec": {"types": ["Ingress"]}})
    calicogen("policy", "can-reach", *live, *WEB_TO_API)
    server.stop()
