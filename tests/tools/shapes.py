#!/usr/bin/env python3
"""Print an input that grows in one direction, to show that its cost grows no faster.

usage: shapes.py SHAPE N    print the input of size N
       shapes.py            list the shapes

A shape that starts with `nomad` is a Nomad spec, and one that starts with `crd` holds CRDs. The
others are inventories and manifests, some of them full of mistakes on purpose.
"""

import json
import sys
from collections.abc import Callable, Iterable

Entry = dict[str, object]
Shape = Callable[[int], str]

SHAPES: dict[str, Shape] = {}
V3 = "projectcalico.org/v3"
WORKLOADS = {
    "a/web": {"labels": {"app": "web"}, "addresses": ["10.200.0.1"]},
    "a/db": {"labels": {"app": "db"}, "addresses": ["10.200.0.2"]},
}


def shape(write: Shape) -> Shape:
    SHAPES[write.__name__] = write
    return write


def ip(index: int, first: int = 10) -> str:
    return f"{first}.{index >> 16 & 255}.{index >> 8 & 255}.{index & 255}"


def host_net(index: int, prefix: int = 32) -> str:
    """Every second address, so that no two of these merge into one range."""
    return f"{ip(index * 2, 11)}/{prefix}"


def subnet(index: int, first: int = 10, host: int = 0) -> str:
    return f"{ip(index * 256 + host, first)}/24"


def inventory(**sections: object) -> str:
    """YAML with each entry of a section on a line of its own."""
    lines = []
    for key, section in sections.items():
        if isinstance(section, dict) and section:
            lines.append(f"{key}:")
            lines += (f"  {json.dumps(name)}: {json.dumps(each)}" for name, each in section.items())
        elif isinstance(section, list) and section:
            lines += [f"{key}:", *(f"  - {json.dumps(item)}" for item in section)]
        else:
            lines.append(f"{key}: {json.dumps(section)}")
    return "\n".join(lines) + "\n"


def manifest(api_version: str, kind: str, metadata: Entry, **body: object) -> Entry:
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **body}


def rule(action: str, **match: object) -> Entry:
    return {"action": action, **match}


def from_host(index: int) -> Entry:
    return {"nets": [host_net(index)]}


def one_policy(ingress: Iterable[Entry]) -> str:
    policy = {"selector": "app == 'db'", "ingress": list(ingress)}
    return inventory(workloads=WORKLOADS, network_policies={"a/p": policy})


def one_set(nets: Iterable[str]) -> str:
    return inventory(global_network_sets={"bad": {"nets": list(nets)}})


def workload(index: int, prefix: str = "w") -> str:
    return f"n{index // 10}/{prefix}{index}"


def many_workloads(n: int) -> Entry:
    return {workload(i): {"labels": {"app": f"w{i}"}} for i in range(n)}


def many_policies(n: int) -> Entry:
    """Each workload lets in the one before it."""
    return {
        workload(i): {
            "selector": {"app": f"w{i}"},
            "ingress": [rule("Allow", source={"selector": {"app": f"w{i - 1}"}}, ports=[80])],
        }
        for i in range(n)
    }


# The rules of one policy


@shape
def rules(n: int) -> str:
    return one_policy(
        rule("Allow", protocol="TCP", source=from_host(i), destination={"ports": [1 + i % 60000]})
        for i in range(n)
    )


@shape
def rules_with_selectors(n: int) -> str:
    return one_policy(
        rule("Allow", source={"selector": f"app == 'x{i}'"}, ports=[80]) for i in range(n)
    )


@shape
def rules_alternating_by_net(n: int) -> str:
    return one_policy(rule("Allow" if i % 2 else "Deny", source=from_host(i)) for i in range(n))


@shape
def rules_alternating_by_port(n: int) -> str:
    return one_policy(
        rule("Allow" if i % 2 else "Deny", protocol="TCP", destination={"ports": [1 + 2 * i]})
        for i in range(n)
    )


@shape
def nets(n: int) -> str:
    return one_policy([rule("Allow", source={"nets": [host_net(i) for i in range(n)]})])


@shape
def nets_with_holes(n: int) -> str:
    whole = [subnet(i, 11) for i in range(n)]
    holes = [f"{ip(i * 256 + 1, 11)}/32" for i in range(n)]
    return one_policy([rule("Allow", source={"nets": whole, "notNets": holes})])


@shape
def ports(n: int) -> str:
    return one_policy([rule("Allow", ports=[1 + 2 * i for i in range(n)])])


@shape
def named_ports(n: int) -> str:
    return one_policy([rule("Allow", ports=[f"p{i}" for i in range(n)])])


@shape
def ip_blocks(n: int) -> str:
    peers = [{"ipBlock": {"cidr": host_net(i)}} for i in range(n)]
    spec = {"podSelector": {}, "ingress": [{"from": peers, "ports": [{"port": 80}, {"port": 443}]}]}
    metadata: Entry = {"name": "p", "namespace": "a"}
    policy = manifest("networking.k8s.io/v1", "NetworkPolicy", metadata, spec=spec)
    return f"{inventory(workloads=WORKLOADS)}---\n{json.dumps(policy)}"


# Network sets


def denied_sets(nets_by_name: dict[str, list[str]]) -> str:
    sets = {name: {"labels": {"r": "bad"}, "nets": each} for name, each in nets_by_name.items()}
    ingress = [rule("Deny", source={"selector": "r == 'bad'"}), rule("Allow")]
    policies = {"p": {"selector": "app == 'db'", "ingress": ingress}}
    return inventory(
        workloads=WORKLOADS, global_network_sets=sets, global_network_policies=policies
    )


@shape
def nets_in_a_set(n: int) -> str:
    return denied_sets({"bad": [host_net(i) for i in range(n)]})


@shape
def sets(n: int) -> str:
    return denied_sets({f"s{i}": [host_net(i)] for i in range(n)})


# Selectors


def two_policies(selector: str) -> str:
    ingress = [rule("Allow", source={"selector": selector}), rule("Deny")]
    policies = {f"a/p{i}": {"order": i, "selector": selector, "ingress": ingress} for i in range(2)}
    return inventory(workloads=WORKLOADS, network_policies=policies)


@shape
def selector_or(n: int) -> str:
    return two_policies(" || ".join(f"app == 'x{i}'" for i in range(n)))


@shape
def selector_and(n: int) -> str:
    return two_policies(" && ".join(f"k{i} != 'x'" for i in range(n)))


@shape
def selector_in(n: int) -> str:
    return two_policies("app in {" + ",".join(f"'x{i}'" for i in range(n)) + "}")


@shape
def selector_and_of_ors(n: int) -> str:
    return two_policies(" && ".join(f"(a{i} == 'x' || b{i} == 'y')" for i in range(n)))


# Many policies


@shape
def tiers(n: int) -> str:
    passing = {f"t{i}": {"order": i + 1, "default_action": "Pass"} for i in range(n)}
    policies = {
        f"p{i}": {
            "tier": f"t{i}",
            "selector": "has(app)",
            "ingress": [rule("Deny", source=from_host(i))],
        }
        for i in range(n)
    }
    return inventory(workloads=WORKLOADS, tiers=passing, global_network_policies=policies)


def global_policies_of(n: int, length: int) -> str:
    def policy(i: int) -> Entry:
        sources = map(from_host, range(i * length, (i + 1) * length))
        ingress = [rule("Allow", source=source, ports=[80]) for source in sources]
        return {"order": i, "selector": "has(app)", "ingress": ingress}

    policies = {f"p{i}": policy(i) for i in range(n)}
    return inventory(workloads=WORKLOADS, global_network_policies=policies)


@shape
def global_policies(n: int) -> str:
    return global_policies_of(n, 1)


@shape
def global_policies_of_20_rules(n: int) -> str:
    return global_policies_of(n, 20)


@shape
def policies_in_one_namespace(n: int) -> str:
    def policy(i: int) -> Entry:
        onward = rule("Allow", destination={"selector": f"app == 'x{i + 1}'"}, ports=[80])
        return {"selector": f"app == 'x{i}'", "egress": [onward, rule("Allow", ports=["53/UDP"])]}

    return inventory(workloads=WORKLOADS, network_policies={f"a/p{i}": policy(i) for i in range(n)})


@shape
def workloads(n: int) -> str:
    return inventory(workloads=many_workloads(n), network_policies=many_policies(n))


# Expectations


def expectation(i: int, verdict: str = "allow", port: int = 80, prefix: str = "w") -> Entry:
    """About the way to a workload from the one before it, whose name starts with `prefix`."""
    ends = {"from": workload(i - 1, prefix), "to": workload(i)}
    return {**ends, "port": f"tcp/{port}", "verdict": verdict}


def expecting(n: int, entry: Callable[[int], Entry]) -> str:
    return workloads(n) + inventory(expect=[entry(i) for i in range(1, n)])


@shape
def expectations(n: int) -> str:
    return expecting(n, lambda i: expectation(i, "allow" if i % 10 else "deny"))


@shape
def expectations_misspelt(n: int) -> str:
    return expecting(n, lambda i: expectation(i, prefix="ww"))


@shape
def expectations_failing(n: int) -> str:
    return expecting(n, lambda i: expectation(i, port=81))


@shape
def expectations_of_global_policies(n: int) -> str:
    def policy(i: int) -> Entry:
        ingress = [rule("Allow", source={"selector": f"app == 'w{i}'"}, ports=[80])]
        return {"order": i, "selector": f"app != 'w{i}'", "ingress": ingress}

    return inventory(
        workloads=many_workloads(n),
        global_network_policies={f"p{i}": policy(i) for i in range(n)},
        expect=[expectation(i) for i in range(1, n)],
    )


# Pools, hosts and BGP


@shape
def pools(n: int) -> str:
    racks = {f"p{i}": {"cidr": subnet(i), "node_selector": f"rack == 'r{i}'"} for i in range(n)}
    return inventory(ip_pools=racks)


@shape
def pools_overlapping(n: int) -> str:
    return inventory(ip_pools={f"p{i}": {"cidr": "10.0.0.0/16"} for i in range(n)})


@shape
def reservations(n: int) -> str:
    reserved = {f"r{i}": {"reserved_cidrs": [f"{ip(i * 2)}/32"]} for i in range(n)}
    return inventory(ip_pools={"p": {"cidr": "10.0.0.0/8"}}, ip_reservations=reserved)


@shape
def host_endpoints(n: int) -> str:
    def endpoint(i: int) -> Entry:
        place = {"node": f"n{i}", "interface_name": "eth0", "expected_ips": [ip(i + 1, 11)]}
        return {**place, "labels": {"role": f"r{i // 10}"}}

    ssh = {"ingress": [rule("Allow", ports=[22])], "egress": [rule("Allow")]}
    policies = {f"p{i}": {"selector": f"role == 'r{i}'", **ssh} for i in range(n // 10)}
    return inventory(
        ip_pools={"p": {"cidr": "10.0.0.0/16"}},
        host_endpoints={f"h{i}": endpoint(i) for i in range(n)},
        global_network_policies=policies,
    )


@shape
def felix_configurations(n: int) -> str:
    of_nodes = {f"node.n{i}": {"log_severity_screen": "Info"} for i in range(n)}
    return inventory(felix_configurations=of_nodes)


def peer(i: int, as_number: int = 64512, **more: object) -> Entry:
    return {"peer_ip": ip(i + 1, 11), "as_number": as_number, **more}


@shape
def peers(n: int) -> str:
    of_nodes = {f"p{i}": {"node": f"n{i // 2}", **peer(i, 64512 + i % 100)} for i in range(n)}
    return inventory(bgp_peers=of_nodes)


@shape
def peers_with_filters(n: int) -> str:
    of_racks = {
        f"p{i}": {"node_selector": f"rack == 'r{i // 2}'", **peer(i, filters=[f"f{i}"])}
        for i in range(n)
    }
    filters = {
        f"f{i}": {"export_v4": [rule("Reject", matchOperator="In", cidr=subnet(i))]}
        for i in range(n)
    }
    return inventory(bgp_peers=of_racks, bgp_filters=filters)


@shape
def peers_with_passwords(n: int) -> str:
    def guarded(i: int) -> Entry:
        password = {"secretKeyRef": {"name": f"s{i}", "key": "k"}}
        return {"node": f"n{i}", **peer(i, password=password)}

    def secret(i: int) -> Entry:
        metadata: Entry = {"name": f"s{i}", "namespace": "calico-system"}
        return manifest("v1", "Secret", metadata, stringData={"k": f"hunter{i}x"})

    return inventory(
        bgp_peers={f"p{i}": guarded(i) for i in range(n)}, manifests=[*map(secret, range(n))]
    )


@shape
def advertisements(n: int) -> str:
    default = {
        "service_external_ips": [{"cidr": host_net(i)} for i in range(n)],
        "communities": [{"name": f"c{i}", "value": f"64512:{i % 65000}"} for i in range(n)],
        "prefix_advertisements": [
            {"cidr": host_net(i), "communities": [f"c{i}"]} for i in range(n)
        ],
    }
    some_pools = {f"p{i}": {"cidr": subnet(i)} for i in range(n // 10)}
    return inventory(ip_pools=some_pools, bgp_configurations={"default": default})


# Mistakes. `allow` in lower case is one.


@shape
def errors_in_policies(n: int) -> str:
    wrong = {"selektor": "all()", "ingress": [rule("allow")]}
    return inventory(network_policies={f"a/p{i}": wrong for i in range(n)})


@shape
def errors_in_rules(n: int) -> str:
    return one_policy(rule("allow", ports=[1 + i % 60000]) for i in range(n))


@shape
def errors_in_a_set(n: int) -> str:
    return one_set(host_net(i, 33) for i in range(n))


@shape
def errors_in_a_manifest(n: int) -> str:
    spec = {"nets": [host_net(i, 33) for i in range(n)]}
    return json.dumps(manifest(V3, "GlobalNetworkSet", {"name": "a"}, spec=spec), indent=1)


@shape
def errors_on_one_line(n: int) -> str:
    spec = {"ingress": [rule("allow")]}
    items = [
        manifest(V3, "NetworkPolicy", {"name": f"p{i}", "namespace": "é"}, spec=spec)
        for i in range(n)
    ]
    whole = {"apiVersion": "v1", "kind": "List", "items": items}
    return json.dumps(whole, separators=(",", ":"), ensure_ascii=False)


@shape
def error_behind_an_anchor(n: int) -> str:
    policies = "".join(f"  n{i}/p: {{egress: [*dns]}}\n" for i in range(n))
    return f"x-dns: &dns {{action: allow, ports: [53/UDP]}}\nnetwork_policies:\n{policies}"


@shape
def errors_behind_an_anchor(n: int) -> str:
    wrong = "".join(f"  - {{action: allow, ports: [{i + 1}]}}\n" for i in range(20))
    policies = "".join(f"  n{i}/p: {{egress: *r}}\n" for i in range(n))
    return f"x-r: &r\n{wrong}network_policies:\n{policies}"


@shape
def host_bits_in_a_set(n: int) -> str:
    return one_set(subnet(i, 11, host=1) for i in range(n))


@shape
def host_bits_in_a_rule(n: int) -> str:
    return one_policy([rule("Allow", source={"nets": [subnet(i, 11, host=1) for i in range(n)]})])


@shape
def missing_tiers(n: int) -> str:
    policies = {
        f"p{i}": {"tier": f"zz{i}", "selector": f"a == 'x{i}'", "ingress": [rule("Allow")]}
        for i in range(n)
    }
    others = {f"t{i}": {"order": i + 1} for i in range(n // 10)}
    return inventory(tiers=others, global_network_policies=policies)


@shape
def missing_filters(n: int) -> str:
    return inventory(
        bgp_peers={f"p{i}": {"node": f"n{i}", **peer(i, filters=[f"filtr-{i}"])} for i in range(n)},
        bgp_filters={f"filter-{i}": {"export_v4": [rule("Reject")]} for i in range(n)},
    )


@shape
def duplicates(n: int) -> str:
    head = f"---\napiVersion: {V3}\nkind: Tier\nmetadata: {{name: t}}\n"
    return "".join(f"{head}spec: {{order: {i}}}\n" for i in range(n))


# The form of the text


@shape
def one_line(n: int) -> str:
    return json.dumps({"network_policies": many_policies(n)}, separators=(",", ":"))


@shape
def labels(n: int) -> str:
    return inventory(tiers={"t": {"order": 1, "labels": {f"k{i}": "v" for i in range(n)}}})


@shape
def documents(n: int) -> str:
    ingress = "[{action: Allow, ports: [80]}]"
    return "".join(
        f"---\nnetwork_policies:\n  {workload(i, 'p')}: {{selector: {{app: a{i}}}, ingress: {ingress}}}\n"
        for i in range(n)
    )


@shape
def long_value(n: int) -> str:
    return inventory(
        manifests=[manifest("v1", "ConfigMap", {"name": "a"}, data={"a": "{ x % $ " * n})]
    )


# Nomad specs and CRDs


@shape
def nomad_hosts(n: int) -> str:
    hosts = {f"h{i}": {"address": ip(i + 1)} for i in range(n)}
    return inventory(hosts=hosts, networks={"a": {"cidr": "172.16.0.0/12", "slots": n}})


@shape
def nomad_nets(n: int) -> str:
    return inventory(
        hosts={f"h{i}": {"address": ip(i + 1, 11)} for i in range(20)},
        networks={f"n{i}": {"cidr": subnet(i), "slots": 20} for i in range(n)},
        firewall={"cut_off": True},
    )


@shape
def crd(n: int, group: str = "example.com") -> str:
    fields = {f"f{i}": {"type": "string", "enum": ["a"]} for i in range(n)}
    schema = {"openAPIV3Schema": {"type": "object", "properties": fields}}
    spec = {
        "group": group,
        "scope": "Cluster",
        "names": {"plural": "as", "kind": "A"},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
    }
    kind = ("apiextensions.k8s.io/v1", "CustomResourceDefinition")
    return json.dumps(manifest(*kind, {"name": f"as.{group}"}, spec=spec))


@shape
def crds(n: int) -> str:
    return "".join(f"---\n{crd(5, f'g{i}.example.com')}\n" for i in range(n))


if __name__ == "__main__":
    match sys.argv[1:]:
        case []:
            print(*SHAPES, sep="\n")
        case [name, size] if name in SHAPES and size.isdecimal():
            sys.stdout.write(SHAPES[name](int(size)))
        case _:
            sys.exit("usage: shapes.py [SHAPE N]")
