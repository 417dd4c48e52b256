"""`policy diff` with `--flows` and with `--prune`."""

import json

import pytest

from whisker import PRIVATE, PUBLIC, answer, deployment, end, flow

WEB, API, DB = (deployment(f"shop/{name}") for name in ("web", "api", "db"))
KINDS = ("closed", "undecided", "opened")


def policy(app, direction, *rules):
    spec = {"selector": {"app": app}, "types": [direction.title()]} | (
        {direction: rules} if rules else {}
    )
    return {"network_policies": {f"shop/{app}": spec}}


def allow(**match):
    return {"action": "Allow", **match}


@pytest.fixture
def changes(calicogen):
    def ask(*flows, **fields):
        found = calicogen.call("policy_diff", flows=flows, **fields)["result"]["changes"]
        return [
            f"{kind} {it['from']} -> {it['to']}: {it[kind][0]}"
            for it in found
            for kind in KINDS
            if it[kind]
        ]

    return ask


def test_only_observed_connections_are_listed_the_busiest_first(calicogen, tmp_path):
    (tmp_path / "new.yml").write_text(json.dumps(policy("db", "ingress", allow(ports=[5432]))))
    rolled = deployment("shop/web", "66bc5c9577")
    flows = answer(
        flow(API, DB, "tcp/6379", 30),
        flow(API, DB, "tcp/6379", 30, reporter="Dst"),
        flow(WEB, DB, "tcp/22", 20),
        flow(rolled, DB, "tcp/22", 20),
        flow(API, DB, "tcp/5432", 1000),
    )
    arguments = ["policy", "diff", "--after", "new.yml", "--flows", "-"]
    reason = "    on ingress: tier default: no rule allows it; selected by NetworkPolicy/shop/db (new.yml:1)"
    assert calicogen(*arguments, stdin=flows, cwd=tmp_path, status=1).stdout.splitlines() == [
        "- closed shop/web -> shop/db: tcp/22 (40 packets, 4000 bytes)",
        reason,
        "- closed shop/api -> shop/db: tcp/6379 (30 packets, 3000 bytes)",
        reason,
    ]
    assert calicogen(*arguments, stdin=answer(flow(API, DB, "tcp/5432")), cwd=tmp_path).stdout == ""


def test_staged_policies_are_not_passed_over_in_silence(calicogen, tmp_path):
    (tmp_path / "flows").write_text(answer(flow(WEB, DB)))
    staged = "network_policies: {shop/db: {staged: true, types: [Ingress]}}"
    arguments = ["policy", "diff", "--after", "-", "--flows", tmp_path / "flows"]
    assert "pass --staged" in calicogen(*arguments, stdin=staged).stderr
    assert calicogen(*arguments, "--staged", stdin=staged, status=1).stderr == ""


def test_a_denied_connection_can_open_and_cannot_break(changes):
    refused = flow(WEB, DB, reporter="Dst", action="Deny")
    closed, opened = policy("db", "ingress"), policy("db", "ingress", allow())
    assert changes(refused, before=closed, after=opened) == ["opened shop/web -> shop/db: tcp/80"]
    assert changes(refused, before=opened, after=closed) == []


def test_a_hidden_address_decides_only_if_every_possible_one_agrees(changes):
    def only(*nets):
        return policy("web", "egress", allow(destination={"nets": nets}))

    out = flow(WEB, PUBLIC)
    assert changes(out, after=only("0.0.0.0/0")) == []
    assert changes(out, after=only("10.0.0.0/8")) == ["closed shop/web -> PUBLIC NETWORK: tcp/80"]
    assert changes(out, after=only("203.0.113.0/24")) == [
        "undecided shop/web -> PUBLIC NETWORK: tcp/80"
    ]
    # It got through the old policy, so it went to that range.
    assert changes(out, before=only("203.0.113.0/24"), after=only("203.0.0.0/16")) == []
    assert changes(out, before=only("203.0.113.0/24"), after=only("198.51.100.0/24")) == [
        "closed shop/web -> PUBLIC NETWORK: tcp/80"
    ]


@pytest.mark.parametrize(
    "inventory",
    [
        {},
        {"global_network_sets": {"bank": {"labels": {"role": "bank"}, "nets": ["203.0.113.0/24"]}}},
    ],
)
def test_a_network_set_is_found_by_its_labels(changes, inventory):
    def to(role):
        return policy(
            "web",
            "egress",
            allow(destination={"namespaceSelector": "global()", "selector": {"role": role}}),
        )

    out = flow(WEB, end("bank", "-", {"role": "bank"}))
    assert changes(out, inventory=inventory, after=to("bank")) == []
    assert changes(out, inventory=inventory, after=to("shop")) == [
        "closed shop/web -> bank: tcp/80"
    ]


def test_a_new_host_endpoint_may_be_the_hidden_address(changes):
    host = {
        "host_endpoints": {
            "n1": {"node": "n1", "interface_name": "*", "expected_ips": ["192.168.1.10"]}
        }
    }
    assert changes(flow(WEB, PRIVATE, "tcp/10250"), after=host) == [
        "undecided shop/web -> PRIVATE NETWORK: tcp/10250"
    ]


@pytest.mark.parametrize(
    ("rule", "lacking"),
    [
        (allow(ports=["sql"]), "the named ports of shop/db"),
        (allow(source={"serviceAccounts": {"names": ["web"]}}), "the service account of shop/web"),
        (allow(source={"namespaceSelector": {"team": "shop"}}), "the labels of the namespace shop"),
    ],
)
def test_what_flows_do_not_show_is_not_guessed(calicogen, changes, rule, lacking):
    after = policy("db", "ingress", rule)
    (change,) = calicogen.call("policy_diff", flows=[flow(WEB, DB)], after=after)["result"][
        "changes"
    ]
    assert change["undecided"] == ["tcp/80"]
    assert lacking in change["reason"]
    workloads = {
        "shop/web": {"service_account": "web", "namespace_labels": {"team": "shop"}},
        "shop/db": {"ports": {"sql": 80}},
    }
    assert changes(flow(WEB, DB), inventory={"workloads": workloads}, after=after) == []


def test_a_change_to_the_workloads_counts(changes):
    def workloads(**apps):
        return {
            "workloads": {f"shop/{name}": {"labels": {"app": app}} for name, app in apps.items()}
        }

    shared = {"inventory": policy("db", "ingress", allow(source={"selector": {"app": "web"}}))}
    for after in (workloads(web="site", db="db"), workloads(web="web")):
        assert changes(
            flow(WEB, DB), before=workloads(web="web", db="db"), after=after, **shared
        ) == ["closed shop/web -> shop/db: tcp/80"]


def test_flows_that_the_input_cannot_explain_are_named(calicogen):
    closed = policy("db", "ingress")
    result = calicogen.call("policy_diff", flows=[flow(WEB, DB)], before=closed, after=closed)[
        "result"
    ]
    assert result == {"changes": [], "unexplained": ["shop/web -> shop/db: tcp/80"]}


def test_a_namespace_keeps_the_connections_with_one_end_in_it(changes):
    flows = [flow(deployment("ops/agent"), DB), flow(WEB, DB)]
    assert changes(*flows, after=policy("db", "ingress"), namespaces=["ops"]) == [
        "closed ops/agent -> shop/db: tcp/80"
    ]


def test_prune_shows_what_apply_then_does(calicogen, apiservers, upstream, tmp_path):
    server = apiservers()
    server.load_crds(
        upstream / "calico-3.33" / "v3_projectcalico_org.yaml", kinds=["NetworkPolicy", "Tier"]
    )
    server.add_namespaces("shop")
    live = ["--kubeconfig", server.kubeconfig]
    closed = {app: policy(app, "ingress")["network_policies"] for app in ("web", "api", "db")}
    files = {
        "pods": {"workloads": {f"shop/{app}": {"labels": {"app": app}} for app in closed}},
        "old": {"name": "ours", "network_policies": closed["web"] | closed["api"]},
        "new": {"name": "ours", "network_policies": closed["web"]},
        "nameless": {"network_policies": closed["web"]},
        "theirs": {"name": "theirs", "network_policies": closed["db"]},
    }
    for name, content in files.items():
        (tmp_path / name).write_text(json.dumps(content))

    def run(*arguments, status=0):
        return calicogen(*arguments, *live, cwd=tmp_path, status=status)

    def pairs():
        return set(run("policy", "map", "pods").stdout.splitlines())

    run("apply", "old")
    run("apply", "theirs")
    diff = ["policy", "diff", "pods", "--after"]
    assert run(*diff, "new").stdout == ""
    predicted = run(*diff, "new", "--prune", status=1).stdout
    assert "+ opened shop/web -> shop/api: all\n" in predicted
    assert "pruning needs a name" in run(*diff, "nameless", "--prune", status=2).stderr
    assert run(*diff, "nameless", "--prune", "--name", "ours", status=1).stdout == predicted
    assert "only a cluster" in calicogen(*diff, "new", "--prune", cwd=tmp_path, status=2).stderr

    # Without --after the inputs are the change, and their workloads are no part of it.
    assert run("policy", "diff", "pods", "old").stdout == ""
    assert run("policy", "diff", "pods", "new", "--prune", status=1).stdout == predicted

    before = pairs()
    run("apply", "new", "--prune")
    assert {f"+ opened {pair}" for pair in pairs() - before} == set(predicted.splitlines())
    server.stop()


def test_base_is_the_same_inputs_in_another_checkout(calicogen, tmp_path):
    closed = policy("db", "ingress", allow(source={"selector": {"app": "web"}}, ports=[5432]))
    for checkout, label in (("old", "web"), ("new", "www")):
        workloads = {"shop/web": {"labels": {"app": label}}, "shop/db": {"labels": {"app": "db"}}}
        (tmp_path / checkout).mkdir()
        (tmp_path / checkout / "site.yml").write_text(json.dumps(closed | {"workloads": workloads}))

    def diff(*arguments, status):
        return calicogen("policy", "diff", *arguments, cwd=tmp_path / "new", status=status)

    changes = diff("site.yml", "--base", "../old", status=1).stdout
    assert changes == "- closed shop/web -> shop/db: tcp/5432\n"
    assert diff("site.yml", "--base", ".", status=0).stdout == ""
    assert "../none/site.yml" in diff("site.yml", "--base", "../none", status=2).stderr
    for same_on_both_sides in (tmp_path / "new/site.yml", "../new/site.yml"):
        assert "relative path" in diff(same_on_both_sides, "--base", "../old", status=2).stderr
    assert "--after" in diff("site.yml", status=2).stderr
    diff("--base", "../old", status=2)


@pytest.mark.parametrize("nodes", [{}, {"nodes": {"w1": {"address": "192.0.2.21/24"}}}])
def test_a_node_without_its_host_endpoint_is_unfiltered(calicogen, nodes):
    pods = {"workloads": {"shop/web": {"node": "w2", "addresses": "10.48.0.5"}}, **nodes}
    endpoint = {"node": "w1", "interface_name": "*", "expected_ips": ["192.0.2.21"]}
    bare = {"host_endpoints": {"w1": endpoint | {"profiles": ["projectcalico-default-allow"]}}}
    rules = [{"action": "Deny", "ports": [9100]}, allow()]
    firewall = bare | {
        "global_network_policies": {"a": {"selector": "has(name)", "ingress": rules}}
    }

    def changes(before, after):
        answer = calicogen.call("policy_diff", inventory=pods, before=before, after=after)
        return [(it["to"], it["opened"], it["closed"]) for it in answer["result"]["changes"]]

    assert changes(pods, bare) == changes(bare, pods) == []
    assert changes(pods, firewall) == [("host:w1", [], ["tcp/9100"])] * 2
    assert changes(firewall, pods) == [("host:w1", ["tcp/9100"], [])] * 2
