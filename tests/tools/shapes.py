#!/usr/bin/env python3
"""Print an input that grows in one direction, to show that its cost grows no faster.

usage: shapes.py SHAPE N    print the input of size N
       shapes.py            list the shapes

A shape that starts with `nomad` is a Nomad spec, and one that starts with `crd` holds CRDs. The
others are inventories and manifests, some of them full of mistakes on purpose.
"""

import json
import sys
from collections.abc import Callable

SHAPES: dict[str, Callable[[int], str]] = {}
WORKLOADS = {
    "a/web": {"labels": {"app": "web"}, "addresses": ["10.200.0.1"]},
    "a/db": {"labels": {"app": "db"}, "addresses": ["10.200.0.2"]},
}


def shape(write: Callable[[int], str]) -> Callable[[int], str]:
    SHAPES[write.__name__] = write
    return write


def ip(index: int, first: int = 10) -> str:
    return f"{first}.{index >> 16 & 255}.{index >> 8 & 255}.{index & 255}"


def inventory(sections: dict[str, object]) -> str:
    """YAML with each entry of a section on a line of its own."""
    lines = []
    for key, section in sections.items():
        if isinstance(section, dict) and section:
            lines += [
                f"{key}:",
                *(f"  {json.dumps(name)}: {json.dumps(entry)}" for name, entry in section.items()),
            ]
        elif isinstance(section, list) and section:
            lines += [f"{key}:", *(f"  - {json.dumps(item)}" for item in section)]
        else:
            lines.append(f"{key}: {json.dumps(section)}")
    return "\n".join(lines) + "\n"


def one_policy(ingress: object) -> str:
    return inventory(
        {
            "workloads": WORKLOADS,
            "network_policies": {"a/p": {"selector": "app == 'db'", "ingress": ingress}},
        }
    )


def two_policies(selector: str) -> str:
    ingress = [{"action": "Allow", "source": {"selector": selector}}, {"action": "Deny"}]
    return inventory(
        {
            "workloads": WORKLOADS,
            "network_policies": {
                f"a/p{j}": {"order": j, "selector": selector, "ingress": ingress} for j in range(2)
            },
        }
    )


def many_workloads(n: int) -> dict[str, object]:
    return {f"n{i // 10}/w{i}": {"labels": {"app": f"w{i}"}} for i in range(n)}


def many_policies(n: int) -> dict[str, object]:
    return {
        f"n{i // 10}/w{i}": {
            "selector": {"app": f"w{i}"},
            "ingress": [
                {"action": "Allow", "source": {"selector": {"app": f"w{i - 1}"}}, "ports": [80]}
            ],
        }
        for i in range(n)
    }


@shape
def rules(n: int) -> str:
    return one_policy(
        [
            {
                "action": "Allow",
                "protocol": "TCP",
                "source": {"nets": [ip(i * 2, 11) + "/32"]},
                "destination": {"ports": [1 + i % 60000]},
            }
            for i in range(n)
        ]
    )


@shape
def rules_sel(n: int) -> str:
    return one_policy(
        [
            {"action": "Allow", "source": {"selector": f"app == 'x{i}'"}, "ports": [80]}
            for i in range(n)
        ]
    )


@shape
def rules_alt(n: int) -> str:
    return one_policy(
        [
            {"action": "Allow" if i % 2 else "Deny", "source": {"nets": [ip(i * 2, 11) + "/32"]}}
            for i in range(n)
        ]
    )


@shape
def rules_ports(n: int) -> str:
    return one_policy(
        [
            {
                "action": "Allow" if i % 2 else "Deny",
                "protocol": "TCP",
                "destination": {"ports": [1 + 2 * i]},
            }
            for i in range(n)
        ]
    )


@shape
def rule_nets(n: int) -> str:
    return one_policy(
        [{"action": "Allow", "source": {"nets": [ip(i * 2, 11) + "/32" for i in range(n)]}}]
    )


@shape
def rule_notnets(n: int) -> str:
    return one_policy(
        [
            {
                "action": "Allow",
                "source": {
                    "nets": [ip(i * 256, 11) + "/24" for i in range(n)],
                    "notNets": [ip(i * 256 + 1, 11) + "/32" for i in range(n)],
                },
            }
        ]
    )


@shape
def ports(n: int) -> str:
    return one_policy([{"action": "Allow", "ports": [1 + 2 * i for i in range(n)]}])


@shape
def named_ports(n: int) -> str:
    return one_policy([{"action": "Allow", "ports": [f"p{i}" for i in range(n)]}])


@shape
def set_nets(n: int) -> str:
    return inventory(
        {
            "workloads": WORKLOADS,
            "global_network_sets": {
                "bad": {"labels": {"r": "bad"}, "nets": [ip(i * 2, 11) + "/32" for i in range(n)]}
            },
            "global_network_policies": {
                "p": {
                    "selector": "app == 'db'",
                    "ingress": [
                        {"action": "Deny", "source": {"selector": "r == 'bad'"}},
                        {"action": "Allow"},
                    ],
                }
            },
        }
    )


@shape
def sets(n: int) -> str:
    return inventory(
        {
            "workloads": WORKLOADS,
            "global_network_sets": {
                f"s{i}": {"labels": {"r": "bad"}, "nets": [ip(i * 2, 11) + "/32"]} for i in range(n)
            },
            "global_network_policies": {
                "p": {
                    "selector": "app == 'db'",
                    "ingress": [
                        {"action": "Deny", "source": {"selector": "r == 'bad'"}},
                        {"action": "Allow"},
                    ],
                }
            },
        }
    )


@shape
def sel_or(n: int) -> str:
    return two_policies(" || ".join(f"app == 'x{i}'" for i in range(n)))


@shape
def sel_and(n: int) -> str:
    return two_policies(" && ".join(f"k{i} != 'x'" for i in range(n)))


@shape
def sel_in(n: int) -> str:
    return two_policies("app in {" + ",".join(f"'x{i}'" for i in range(n)) + "}")


@shape
def sel_cnf(n: int) -> str:
    return two_policies(" && ".join(f"(a{i} == 'x' || b{i} == 'y')" for i in range(n)))


@shape
def tiers(n: int) -> str:
    return inventory(
        {
            "workloads": WORKLOADS,
            "tiers": {f"t{i}": {"order": i + 1, "default_action": "Pass"} for i in range(n)},
            "global_network_policies": {
                f"p{i}": {
                    "tier": f"t{i}",
                    "selector": "has(app)",
                    "ingress": [{"action": "Deny", "source": {"nets": [ip(i * 2, 11) + "/32"]}}],
                }
                for i in range(n)
            },
        }
    )


@shape
def gnps(n: int) -> str:
    return inventory(
        {
            "workloads": WORKLOADS,
            "global_network_policies": {
                f"p{i}": {
                    "order": i,
                    "selector": "has(app)",
                    "ingress": [
                        {
                            "action": "Allow",
                            "source": {"nets": [ip(i * 2, 11) + "/32"]},
                            "ports": [80],
                        }
                    ],
                }
                for i in range(n)
            },
        }
    )


@shape
def gnps_rules(n: int) -> str:
    return inventory(
        {
            "workloads": WORKLOADS,
            "global_network_policies": {
                f"p{i}": {
                    "order": i,
                    "selector": "has(app)",
                    "ingress": [
                        {
                            "action": "Allow",
                            "source": {"nets": [ip((i * 20 + j) * 2, 11) + "/32"]},
                            "ports": [80],
                        }
                        for j in range(20)
                    ],
                }
                for i in range(n)
            },
        }
    )


@shape
def np_onens(n: int) -> str:
    return inventory(
        {
            "workloads": WORKLOADS,
            "network_policies": {
                f"a/p{i}": {
                    "selector": f"app == 'x{i}'",
                    "egress": [
                        {
                            "action": "Allow",
                            "destination": {"selector": f"app == 'x{i + 1}'"},
                            "ports": [80],
                        },
                        {"action": "Allow", "ports": ["53/UDP"]},
                    ],
                }
                for i in range(n)
            },
        }
    )


@shape
def pools(n: int) -> str:
    return inventory(
        {
            "ip_pools": {
                f"p{i}": {"cidr": ip(i * 256) + "/24", "node_selector": f"rack == 'r{i}'"}
                for i in range(n)
            }
        }
    )


@shape
def pools_overlap(n: int) -> str:
    return inventory({"ip_pools": {f"p{i}": {"cidr": "10.0.0.0/16"} for i in range(n)}})


@shape
def reservations(n: int) -> str:
    return inventory(
        {
            "ip_pools": {"p": {"cidr": "10.0.0.0/8"}},
            "ip_reservations": {f"r{i}": {"reserved_cidrs": [ip(i * 2) + "/32"]} for i in range(n)},
        }
    )


@shape
def heps(n: int) -> str:
    return inventory(
        {
            "ip_pools": {"p": {"cidr": "10.0.0.0/16"}},
            "host_endpoints": {
                f"h{i}": {
                    "node": f"n{i}",
                    "interface_name": "eth0",
                    "expected_ips": [ip(i + 1, 11)],
                    "labels": {"role": f"r{i // 10}"},
                }
                for i in range(n)
            },
            "global_network_policies": {
                f"p{i}": {
                    "selector": f"role == 'r{i}'",
                    "ingress": [{"action": "Allow", "ports": [22]}],
                    "egress": [{"action": "Allow"}],
                }
                for i in range(n // 10)
            },
        }
    )


@shape
def peers(n: int) -> str:
    return inventory(
        {
            "bgp_peers": {
                f"p{i}": {
                    "node": f"n{i // 2}",
                    "peer_ip": ip(i + 1, 11),
                    "as_number": 64512 + i % 100,
                }
                for i in range(n)
            }
        }
    )


@shape
def peers_global(n: int) -> str:
    return inventory(
        {
            "bgp_peers": {
                f"p{i}": {
                    "node_selector": f"rack == 'r{i // 2}'",
                    "peer_ip": ip(i + 1, 11),
                    "as_number": 64512,
                    "filters": [f"f{i}"],
                }
                for i in range(n)
            },
            "bgp_filters": {
                f"f{i}": {
                    "export_v4": [
                        {"action": "Reject", "matchOperator": "In", "cidr": ip(i * 256) + "/24"}
                    ]
                }
                for i in range(n)
            },
        }
    )


@shape
def peers_pw(n: int) -> str:
    return inventory(
        {
            "bgp_peers": {
                f"p{i}": {
                    "node": f"n{i}",
                    "peer_ip": ip(i + 1, 11),
                    "as_number": 64512,
                    "password": {"secretKeyRef": {"name": f"s{i}", "key": "k"}},
                }
                for i in range(n)
            },
            "manifests": [
                {
                    "apiVersion": "v1",
                    "kind": "Secret",
                    "metadata": {"name": f"s{i}", "namespace": "calico-system"},
                    "stringData": {"k": f"hunter{i}x"},
                }
                for i in range(n)
            ],
        }
    )


@shape
def felix(n: int) -> str:
    return inventory(
        {"felix_configurations": {f"node.n{i}": {"log_severity_screen": "Info"} for i in range(n)}}
    )


@shape
def workloads(n: int) -> str:
    return inventory({"workloads": many_workloads(n), "network_policies": many_policies(n)})


@shape
def expects(n: int) -> str:
    return inventory(
        {
            "workloads": many_workloads(n),
            "network_policies": many_policies(n),
            "expect": [
                {
                    "from": f"n{(i - 1) // 10}/w{i - 1}",
                    "to": f"n{i // 10}/w{i}",
                    "port": "tcp/80",
                    "verdict": "allow" if i % 10 else "deny",
                }
                for i in range(1, n)
            ],
        }
    )


@shape
def expects_typo(n: int) -> str:
    return inventory(
        {
            "workloads": many_workloads(n),
            "network_policies": many_policies(n),
            "expect": [
                {
                    "from": f"n{(i - 1) // 10}/ww{i - 1}",
                    "to": f"n{i // 10}/w{i}",
                    "port": "tcp/80",
                    "verdict": "allow",
                }
                for i in range(1, n)
            ],
        }
    )


@shape
def errors(n: int) -> str:
    return inventory(
        {
            "network_policies": {
                f"a/p{i}": {"selektor": "all()", "ingress": [{"action": "allow"}]} for i in range(n)
            }
        }
    )


@shape
def errors_rules(n: int) -> str:
    return one_policy([{"action": "allow", "ports": [1 + i % 60000]} for i in range(n)])


@shape
def errors_nets(n: int) -> str:
    return inventory(
        {"global_network_sets": {"bad": {"nets": [ip(i * 2, 11) + "/33" for i in range(n)]}}}
    )


@shape
def warn_nets(n: int) -> str:
    return inventory(
        {"global_network_sets": {"bad": {"nets": [ip(i * 256 + 1, 11) + "/24" for i in range(n)]}}}
    )


@shape
def warn_rule_nets(n: int) -> str:
    return one_policy(
        [{"action": "Allow", "source": {"nets": [ip(i * 256 + 1, 11) + "/24" for i in range(n)]}}]
    )


@shape
def errors_manifest(n: int) -> str:
    return json.dumps(
        {
            "apiVersion": "projectcalico.org/v3",
            "kind": "GlobalNetworkSet",
            "metadata": {"name": "a"},
            "spec": {"nets": [ip(i * 2, 11) + "/33" for i in range(n)]},
        },
        indent=1,
    )


@shape
def missing_tier(n: int) -> str:
    return inventory(
        {
            "tiers": {f"t{i}": {"order": i + 1} for i in range(n // 10)},
            "global_network_policies": {
                f"p{i}": {
                    "tier": f"zz{i}",
                    "selector": f"a == 'x{i}'",
                    "ingress": [{"action": "Allow"}],
                }
                for i in range(n)
            },
        }
    )


@shape
def minified(n: int) -> str:
    return json.dumps({"network_policies": many_policies(n)}, separators=(",", ":"))


@shape
def minified_errors(n: int) -> str:
    return json.dumps(
        {
            "apiVersion": "v1",
            "kind": "List",
            "items": [
                {
                    "apiVersion": "projectcalico.org/v3",
                    "kind": "NetworkPolicy",
                    "metadata": {"name": f"p{i}", "namespace": "é"},
                    "spec": {"ingress": [{"action": "allow"}]},
                }
                for i in range(n)
            ],
        },
        separators=(",", ":"),
        ensure_ascii=False,
    )


@shape
def labels(n: int) -> str:
    return inventory({"tiers": {"t": {"order": 1, "labels": {f"k{i}": "v" for i in range(n)}}}})


@shape
def documents(n: int) -> str:
    return "".join(
        f"---\nnetwork_policies:\n  n{i // 10}/p{i}: {{selector: {{app: a{i}}}, ingress: [{{action: Allow, ports: [80]}}]}}\n"
        for i in range(n)
    )


@shape
def dups(n: int) -> str:
    return "".join(
        f"---\napiVersion: projectcalico.org/v3\nkind: Tier\nmetadata: {{name: t}}\nspec: {{order: {i}}}\n"
        for i in range(n)
    )


@shape
def long_value(n: int) -> str:
    return inventory(
        {
            "manifests": [
                {
                    "apiVersion": "v1",
                    "kind": "ConfigMap",
                    "metadata": {"name": "a"},
                    "data": {"a": "{ x % $ " * n},
                }
            ]
        }
    )


@shape
def bgpconf(n: int) -> str:
    return inventory(
        {
            "ip_pools": {f"p{i}": {"cidr": ip(i * 256) + "/24"} for i in range(n // 10)},
            "bgp_configurations": {
                "default": {
                    "service_external_ips": [{"cidr": ip(i * 2, 11) + "/32"} for i in range(n)],
                    "communities": [
                        {"name": f"c{i}", "value": f"64512:{i % 65000}"} for i in range(n)
                    ],
                    "prefix_advertisements": [
                        {"cidr": ip(i * 2, 11) + "/32", "communities": [f"c{i}"]} for i in range(n)
                    ],
                }
            },
        }
    )


@shape
def k8s_except(n: int) -> str:
    return (
        inventory({"workloads": WORKLOADS})
        + "---\n"
        + json.dumps(
            {
                "apiVersion": "networking.k8s.io/v1",
                "kind": "NetworkPolicy",
                "metadata": {"name": "p", "namespace": "a"},
                "spec": {
                    "podSelector": {},
                    "ingress": [
                        {
                            "from": [
                                {"ipBlock": {"cidr": ip(i * 2, 11) + "/32"}} for i in range(n)
                            ],
                            "ports": [{"port": 80}, {"port": 443}],
                        }
                    ],
                },
            }
        )
    )


@shape
def nomad_hosts(n: int) -> str:
    return inventory(
        {
            "hosts": {f"h{i}": {"address": ip(i + 1)} for i in range(n)},
            "networks": {"a": {"cidr": "172.16.0.0/12", "slots": n}},
        }
    )


@shape
def nomad_nets(n: int) -> str:
    return inventory(
        {
            "hosts": {f"h{i}": {"address": ip(i + 1, 11)} for i in range(20)},
            "networks": {f"n{i}": {"cidr": ip(i * 256) + "/24", "slots": 20} for i in range(n)},
            "firewall": {"cut_off": True},
        }
    )


@shape
def anchor_typo(n: int) -> str:
    return "x-dns: &dns {action: allow, ports: [53/UDP]}\nnetwork_policies:\n" + "".join(
        f"  n{i}/p: {{egress: [*dns]}}\n" for i in range(n)
    )


@shape
def anchor_typo20(n: int) -> str:
    return (
        "x-r: &r\n"
        + "".join(f"  - {{action: allow, ports: [{i + 1}]}}\n" for i in range(20))
        + "network_policies:\n"
        + "".join(f"  n{i}/p: {{egress: *r}}\n" for i in range(n))
    )


@shape
def expects_fail(n: int) -> str:
    return inventory(
        {
            "workloads": many_workloads(n),
            "network_policies": many_policies(n),
            "expect": [
                {
                    "from": f"n{(i - 1) // 10}/w{i - 1}",
                    "to": f"n{i // 10}/w{i}",
                    "port": "tcp/81",
                    "verdict": "allow",
                }
                for i in range(1, n)
            ],
        }
    )


@shape
def expects_gnp(n: int) -> str:
    return inventory(
        {
            "workloads": many_workloads(n),
            "global_network_policies": {
                f"p{i}": {
                    "order": i,
                    "selector": f"app != 'w{i}'",
                    "ingress": [
                        {"action": "Allow", "source": {"selector": f"app == 'w{i}'"}, "ports": [80]}
                    ],
                }
                for i in range(n)
            },
            "expect": [
                {
                    "from": f"n{(i - 1) // 10}/w{i - 1}",
                    "to": f"n{i // 10}/w{i}",
                    "port": "tcp/80",
                    "verdict": "allow",
                }
                for i in range(1, n)
            ],
        }
    )


@shape
def missing_filter(n: int) -> str:
    return inventory(
        {
            "bgp_peers": {
                f"p{i}": {
                    "node": f"n{i}",
                    "peer_ip": ip(i + 1, 11),
                    "as_number": 64512,
                    "filters": [f"filtr-{i}"],
                }
                for i in range(n)
            },
            "bgp_filters": {f"filter-{i}": {"export_v4": [{"action": "Reject"}]} for i in range(n)},
        }
    )


@shape
def crd(n: int) -> str:
    return json.dumps(
        {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": "as.example.com"},
            "spec": {
                "group": "example.com",
                "scope": "Cluster",
                "names": {"plural": "as", "kind": "A"},
                "versions": [
                    {
                        "name": "v1",
                        "served": True,
                        "storage": True,
                        "schema": {
                            "openAPIV3Schema": {
                                "type": "object",
                                "properties": {
                                    f"f{i}": {"type": "string", "enum": ["a"]} for i in range(n)
                                },
                            }
                        },
                    }
                ],
            },
        }
    )


@shape
def crds(n: int) -> str:
    return "".join(
        "---\n"
        + crd(5)
        .replace("as.example", f"as.g{i}.example")
        .replace('"example.com', f'"g{i}.example.com')
        + "\n"
        for i in range(n)
    )


if __name__ == "__main__":
    match sys.argv[1:]:
        case []:
            print(*SHAPES, sep="\n")
        case [name, size] if name in SHAPES and size.isdecimal():
            sys.stdout.write(SHAPES[name](int(size)))
        case _:
            sys.exit("usage: shapes.py [SHAPE N]")
