"""What `policy suggest` writes for some flows."""

import pytest
import yaml

from support.manifests import manifest
from whisker import PRIVATE, PUBLIC, End, answer, deployment, end, flow

WEB, API, DB = (deployment(f"shop/{name}") for name in ("web", "api", "db"))
DNS = deployment("kube-system/coredns", **{"k8s-app": "kube-dns"})
NAME = "kubernetes.io/metadata.name"


@pytest.fixture
def suggest(calicogen):
    """The policies and the notes for some flows. What is suggested must be valid, without a warning."""

    def ask(*flows, **fields):
        result = calicogen.call("policy_suggest", flows=flows, enforce=True, **fields)["result"]
        assert calicogen.call("validate", inventory=result["inventory"])["diagnostics"] == []
        notes = {note["kind"]: note["items"] for note in result["notes"]}
        return result["inventory"]["network_policies"], notes

    return ask


def allow(side, selector, *ports, **more):
    return {"action": "Allow", side: {**more, "selector": selector}, "ports": list(ports)}


def test_policies_are_staged_unless_they_are_to_be_enforced(calicogen):
    def kinds(*flags):
        arguments = ["policy", "suggest", "--flows", "-", *flags]
        inventory = calicogen(*arguments, stdin=answer(flow(WEB, API))).stdout
        rendered = calicogen("render", "-", stdin=inventory).stdout
        return [document["kind"] for document in yaml.safe_load_all(rendered)]

    assert kinds() == ["StagedNetworkPolicy"] * 3
    assert kinds("--enforce") == ["NetworkPolicy"] * 3


def test_ports_and_peers_are_merged(suggest):
    ports = ["tcp/8080", "tcp/8081", "tcp/8082", "tcp/9000", "udp/9000"]
    scrapers = [deployment(f"{namespace}/agent") for namespace in ("dev", "prod")]
    policies, _ = suggest(
        *(flow(source, DB, port) for source in (WEB, API) for port in ports),
        *(flow(scraper, DB, "tcp/9100") for scraper in scrapers),
    )
    assert policies["shop/db"] == {
        "selector": {"app": "db"},
        "ingress": [
            allow("source", "app in {'api', 'web'}", "8080:8082", 9000, "9000/UDP"),
            allow(
                "source", {"app": "agent"}, 9100, namespaceSelector=f"{NAME} in {{'dev', 'prod'}}"
            ),
        ],
    }


def test_no_selector_has_a_hash_a_version_or_a_pods_name(suggest):
    def replica(number):
        own = {
            "statefulset.kubernetes.io/pod-name": f"db-{number}",
            "controller-revision-hash": "db-5f",
        }
        return end(
            "db-*", "shop", {"store": "sql", "apps.kubernetes.io/pod-index": str(number), **own}
        )

    run = {"job-name": "dump-29012345", "batch.kubernetes.io/controller-uid": "1f", "task": "dump"}
    old, new = (
        deployment("shop/api", revision, part="api", version=version, a="5c7d9f8b4d")
        for revision, version in [("7d4b9c8f6d", "v1"), ("66bc5c9577", "v2")]
    )
    policies, notes = suggest(
        flow(old, replica(0)),
        flow(new, replica(1)),
        flow(end("dump-29012345-*", "shop", run), replica(0)),
    )
    assert {name: policy.get("selector") for name, policy in policies.items()} == {
        "shop/default-deny": None,
        "shop/api": {"part": "api"},
        "shop/db": {"store": "sql"},
        "shop/dump": {"task": "dump"},
    }
    assert notes == {}


def test_a_selector_leaves_out_a_workload_with_more_labels_also_one_of_the_input(suggest):
    canary = {"workloads": {"shop/canary": {"labels": {"app": "web", "track": "canary"}}}}
    policies, notes = suggest(flow(WEB, API), inventory=canary)
    assert policies["shop/web"]["selector"] == "app == 'web' && track != 'canary'"
    assert notes == {"silent-workload": ["shop/canary"]}


def test_a_pod_of_the_input_belongs_to_the_workload_that_the_flows_show(suggest):
    def pod(name, **labels):
        return manifest("v1", "Pod", name, "shop", labels, spec={})

    pods = [
        pod("web-7d4b9c8f6d-x2k4p", app="web", role="leader"),
        pod("api-0", app="api"),
        pod("api-1", app="old"),
    ]
    policies, notes = suggest(flow(WEB, API), inventory=pods)
    assert policies["shop/web"]["selector"] == {"app": "web"}
    assert notes == {"silent-workload": ["shop/api-1"]}


def test_service_accounts_tell_apart_what_labels_do_not(suggest):
    account = "projectcalico.org/serviceaccount"
    twins = [deployment(f"shop/{name}", app="job", **{account: name}) for name in ("a", "b")]
    policies, _ = suggest(flow(twins[0], API), flow(twins[1], DB))
    assert policies["shop/a"]["selector"] == {"app": "job", account: "a"}
    _, notes = suggest(flow(twins[0], API), flow(deployment("shop/b", app="job"), DB))
    assert notes == {"same-labels": ["shop/a and shop/b"]}


def test_a_pod_without_labels_is_selected_by_what_it_lacks(suggest):
    policies, notes = suggest(flow(End("debug", "shop"), API))
    assert policies["shop/debug"]["selector"] == "!has(app)"
    assert notes == {"no-labels": ["shop/debug"]}


def test_what_either_end_denied_gets_no_rule(suggest):
    unlabelled = DB._replace(labels="")
    policies, notes = suggest(
        flow(WEB, API),
        flow(WEB, API, "tcp/22", action="Deny"),
        flow(WEB, DB),
        flow(WEB, unlabelled, reporter="Dst", action="Deny"),
    )
    assert policies["shop/web"]["egress"] == [allow("destination", {"app": "api"}, 80)]
    assert notes["denied"] == ["shop/web -> shop/api: tcp/22", "shop/web -> shop/db: tcp/80"]


@pytest.mark.parametrize("flows", [[], [flow(WEB, DNS, "udp/53")]])
def test_dns_is_kept_once_whether_or_not_it_was_seen(suggest, flows):
    policies, _ = suggest(flow(WEB, API), *flows)
    server = {"k8s-app": "kube-dns"}
    assert policies["shop/default-deny"]["egress"] == [
        allow("destination", server, 53, "53/UDP", namespaceSelector={NAME: "kube-system"})
    ]
    assert len(policies["shop/web"]["egress"]) == 1


def test_the_clusters_own_namespaces_get_policies_only_by_name(suggest, calicogen):
    flows = [flow(WEB, DNS, "udp/53"), flow(DNS, PUBLIC, "udp/53")]
    policies, notes = suggest(*flows)
    assert (list(policies), notes) == (["shop/default-deny"], {"system-namespace": ["kube-system"]})
    policies, _ = suggest(*flows, namespaces=["kube-system"])
    assert list(policies) == [
        f"kube-system/{name}" for name in ("default-deny", "cluster-dns", "coredns")
    ]
    refused = calicogen.call("policy_suggest", flows=flows, namespaces=["shpo"])
    assert "did you mean `shop`?" in refused["error"]


def test_a_hidden_address_is_noted_and_lets_no_pod_in(suggest, calicogen):
    policies, notes = suggest(flow(PRIVATE, WEB), flow(WEB, PUBLIC, "tcp/443"))
    assert notes["hidden-address"] == [
        "PRIVATE NETWORK -> shop/web: tcp/80",
        "shop/web -> PUBLIC NETWORK: tcp/443",
    ]
    inventory = {
        "network_policies": policies,
        "workloads": {"shop/web": {"labels": {"app": "web"}}, "other/pod": {}},
        "expect": [
            {"from": "192.168.1.9", "to": "shop/web", "port": 80, "verdict": "allow"},
            {"from": "203.0.113.9", "to": "shop/web", "port": 80, "verdict": "deny"},
            {"from": "other/pod", "to": "shop/web", "port": 80, "verdict": "deny"},
            {"from": "shop/web", "to": "203.0.113.9", "port": 443, "verdict": "allow"},
            {"from": "shop/web", "to": "192.168.1.9", "port": 443, "verdict": "deny"},
            {"from": "shop/web", "to": "other/pod", "port": 443, "verdict": "deny"},
        ],
    }
    assert calicogen.call("validate", inventory=inventory)["diagnostics"] == []


def test_the_pools_of_the_input_decide_which_ranges_are_needed(suggest):
    def rules(*pools):
        policies, _ = suggest(flow(WEB, PUBLIC), inventory={"cluster": {"pod_cidrs": pools}})
        return [
            rule["destination"].get("nets", rule["action"])
            for rule in policies["shop/web"]["egress"]
        ]

    assert rules("10.48.0.0/16") == [["0.0.0.0/0"]]
    assert rules("10.48.0.0/16", "fd00::/48") == ["Deny", ["0.0.0.0/0"], ["::/0"]]


def test_protocols_without_a_reported_port(suggest):
    ports = ["icmp/2048", "sctp/0", "47/0", "icmp6/0"]
    policies, notes = suggest(*(flow(WEB, API, port) for port in ports))
    assert [(rule["protocol"], rule.get("icmp")) for rule in policies["shop/api"]["ingress"]] == [
        ("ICMP", {"type": 8}),
        (47, None),
        ("ICMPv6", None),
        ("SCTP", None),
    ]
    assert notes == {"hidden-port": ["shop/web -> shop/api: icmpv6, sctp"]}


def test_no_enforced_policy_is_replaced(suggest):
    existing = {"network_policies": {"shop/web": {"types": ["Ingress"]}}}
    policies, _ = suggest(flow(WEB, API), inventory=existing)
    assert list(policies) == ["shop/default-deny", "shop/api", "shop/web-2"]


def test_no_selector_has_a_label_that_calico_discards(suggest):
    policies, _ = suggest(flow(deployment("shop/web", **{"pcns.team": "a", "x": "y"}), API))
    assert policies["shop/web"]["selector"] == {"x": "y"}


def test_a_selector_leaves_out_a_workload_that_has_its_label_on_some_pods(suggest):
    replicas = [end("db-*", "shop", {"app": "db", "role": role}) for role in ("main", "copy")]
    cache = deployment("shop/cache", role="main")
    policies, _ = suggest(flow(PRIVATE, cache), *(flow(WEB, each) for each in replicas))
    assert policies["shop/cache"]["selector"] == "role == 'main' && app != 'db'"


def test_a_selector_that_fits_another_workload_neither_denies_nor_repeats_its_flows(
    suggest, calicogen
):
    labels = [{"app": "x", "track": "new"}, {"app": "x"}]
    mixed = [end("a-*", "shop", each) for each in labels]
    canary = end("b-*", "shop", labels[0])
    flows = [flow(WEB, canary), flow(canary, DB, "tcp/90")]
    for each in mixed:
        flows += [flow(PRIVATE, each), flow(each, DB, "tcp/90"), flow(each, DB, "tcp/70")]
    policies, notes = suggest(*flows)
    assert notes["wide-selector"] == ["shop/a includes shop/b", "shop/b includes shop/a"]
    assert len(policies["shop/db"]["ingress"]) == 1
    after = {"network_policies": policies}
    assert calicogen.call("policy_diff", flows=flows, after=after)["result"] == {"changes": []}


@pytest.mark.parametrize(
    "server",
    [DNS, deployment("kube-system/dns"), deployment("shop/dns", **{"k8s-app": "kube-dns"})],
)
def test_policies_for_dns_servers_raise_no_warning(suggest, server):
    flows = [flow(WEB, server, "udp/53"), flow(PRIVATE, server, "udp/53"), flow(DNS, PUBLIC)]
    policies, _ = suggest(*flows, namespaces=["shop", "kube-system"])
    assert policies["kube-system/cluster-dns"]


def test_names_and_labels_stay_text(calicogen):
    odd = end("a\nb: {x\x1b[2J\ufeff\uffff", "shop", {"app": "x' && all() && y == '", "on": "true"})
    done = calicogen("policy", "suggest", "--flows", "-", stdin=answer(flow(odd, PUBLIC)))
    assert "\x1b" not in done.stdout + done.stderr
    inventory = yaml.safe_load(done.stdout)
    assert list(inventory) == ["network_policies"]
    assert inventory["network_policies"]["shop/a-b---x--2j"]["selector"] == {"on": "true"}
    assert calicogen.diagnostics("-", stdin=done.stdout) == []
