"""The nftables output, loaded into the kernel and tried with real connections."""

import ipaddress
import json
import re
import sys
from pathlib import Path

import pytest

from support import cases
from support.machine import ROOT, need, run

CASES = cases.load("policy.jsonl")
IPV4 = re.compile(r"\b(\d+\.\d+\.\d+\.\d+)(?:/(\d+))?")


def moved_to_ipv6(case):
    """The same case in fd00::/96, if it says nothing that is particular to a family."""

    def move(match):
        address = ipaddress.ip_address(int(ipaddress.ip_address(match[1])) | 0xFD00 << 112)
        if match[2] is None:
            return str(address)
        return "::/0" if match[2] == "0" else f"{address}/{96 + int(match[2])}"

    text = json.dumps(case)
    if "::" in text or "ipVersion" in text:
        return None
    manifests = IPV4.sub(move, case["manifests"]).replace("rotocol: ICMP\n", "rotocol: ICMPv6\n")
    probes = json.loads(IPV4.sub(move, json.dumps(case["probes"])))
    probes = [probe for probe in probes if not probe["port"].startswith("icmp")]
    return {"name": case["name"] + "-ipv6", "manifests": manifests, "probes": probes}


def connect(calicogen, manifests, probes, *flags, beside=()):
    """Returns whether each probe gets through under our rules, having seen that all do without them."""
    need("nft", "ip", "unshare")
    tables = json.loads(calicogen("policy", "tables", "-", "-o", "json", stdin=manifests).stdout)
    addresses = {name: pod["addresses"] for name, pod in tables["pods"].items()}

    def resolve(name, other):
        held = addresses.get(name, [name])
        return next((address for address in held if (":" in address) == (":" in other)), held[0])

    plan = []
    for probe in probes:
        protocol, port = probe["port"].split("/")
        ends = [resolve(probe["from"], probe["to"]), resolve(probe["to"], probe["from"])]
        plan.append([*ends, protocol, int(port), probe["verdict"] == "allow"])
    used = {address for probe in plan for address in probe[:2]}
    pods = [held for held in addresses.values() if used.intersection(held)]
    pods += [[address] for address in sorted(used.difference(*pods))]
    script = calicogen("policy", "tables", "-", "-o", "nft", *flags, stdin=manifests).stdout
    # The script must replace a table that drops everything, and then itself.
    stale = "table inet calicogen { chain old { type filter hook forward priority 0; policy drop; }; }\n"
    scripts = [stale, script, script, *beside]
    request = json.dumps({"pods": pods, "probes": plan, "scripts": scripts})
    command = ("unshare", "-Urn", sys.executable, Path(__file__).with_name("pod_network.py"))
    done = run(*command, stdin=request, env={"PYTHONPATH": ROOT / "tests"})
    without_rules, with_rules = json.loads(done.stdout)
    assert all(without_rules)
    return [
        {**probe, "verdict": "allow" if ok else "deny"}
        for probe, ok in zip(probes, with_rules, strict=True)
    ]


@pytest.mark.parametrize(
    "case", CASES + list(filter(None, map(moved_to_ipv6, CASES))), ids=lambda case: case["name"]
)
def test_real_packets_get_the_recorded_verdicts(calicogen, case):
    probes = [
        probe for probe in case["probes"] if re.fullmatch(r"(tcp|udp)/\d+|icmp/8", probe["port"])
    ]
    assert probes
    assert connect(calicogen, case["manifests"], probes) == probes


def probe(source, port, verdict):
    return {"from": source, "to": "shop/api", "port": port, "verdict": verdict}


WORKLOADS = """
workloads:
  shop/web: {labels: {app: web}, addresses: 10.0.0.1}
  shop/api: {labels: {app: api}, addresses: 10.0.0.2}
"""


def test_what_cannot_be_decided_is_closed_and_said(calicogen):
    inventory = f"""{WORKLOADS}
network_policies:
  shop/api:
    selector: {{app: api}}
    ingress:
      - {{action: Allow, ports: [80], http: {{methods: [GET]}}}}
      - {{action: Deny, ports: [81], source: {{services: {{name: unseen, namespace: shop}}}}}}
      - {{action: Allow, ports: ["81:82"]}}
"""
    probes = [probe("shop/web", "tcp/80", "deny"), probe("shop/web", "tcp/81", "deny")]
    probes.append(probe("shop/web", "tcp/82", "allow"))
    assert connect(calicogen, inventory, probes) == probes
    said = calicogen("policy", "tables", "-", "-o", "nft", stdin=inventory).stderr
    assert "ingress[0] is undecided and is left out" in said
    assert "ingress[1] is undecided and drops all that it may match" in said


def test_source_ports_and_the_nat_loopback_address(calicogen):
    inventory = f"""{WORKLOADS}
network_policies:
  shop/api:
    selector: {{app: api}}
    ingress:
      - {{action: Log}}
      - {{action: Allow, protocol: TCP, source: {{ports: ["1:1023"]}}, destination: {{ports: [80]}}}}
      - {{action: Allow, protocol: TCP, source: {{notPorts: ["1:1023"]}}, destination: {{ports: [81]}}}}
"""
    probes = [probe("shop/web", "tcp/80", "deny"), probe("shop/web", "tcp/81", "allow")]
    probes += [probe("10.0.0.254", "udp/9", "allow"), probe("10.0.0.253", "udp/9", "deny")]
    assert connect(calicogen, inventory, probes, "--nat-loopback", "10.0.0.254") == probes


def test_a_pass_keeps_the_marks_of_portmap_kube_proxy_and_calico(calicogen):
    inventory = f"""{WORKLOADS}
network_policies:
  shop/api: {{selector: {{app: api}}, ingress: [{{action: Pass, ports: [80]}}]}}
"""
    others = """table inet others {
      chain before { type filter hook prerouting priority 0; meta mark set 0xffffe000; }
      chain after { type filter hook postrouting priority 0; meta mark != 0xffffe000 drop; }
    }
    """
    probes = [probe("shop/web", "tcp/80", "allow"), probe("shop/web", "tcp/81", "deny")]
    assert connect(calicogen, inventory, probes, beside=[others]) == probes


def test_selectors_stay_text_in_the_script(calicogen):
    value = 'x" }\n flush ruleset; $y \\ #' + "é" * 200
    rule = {"action": "Allow", "source": {"selector": f"app == 'web' || note == '{value}'"}}
    policies = json.dumps({"shop/api": {"selector": {"app": "api"}, "ingress": [rule]}})
    probes = [probe("shop/web", "tcp/80", "allow"), probe("10.0.0.9", "tcp/80", "deny")]
    assert connect(calicogen, f"{WORKLOADS}network_policies: {policies}", probes) == probes
