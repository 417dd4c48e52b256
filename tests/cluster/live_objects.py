"""Reads a cluster's objects the same way whichever API serves them, and says what they mean.

The meaning here is written apart from the product's, from what Calico's programs were seen to store.
"""

import copy
import ipaddress
import json
import re
from contextlib import suppress

from cluster.site_under_test import OPERATOR, STORAGE, V3
from support.machine import ROOT

PACKED = "projectcalico.org/metadata"
CASES = ROOT / "tests" / "cases" / "cluster"

POLICIES = [
    f"{staged}{scope}NetworkPolicy" for staged in ("", "Staged") for scope in ("", "Global")
]
CALICO_KINDS = [
    *POLICIES,
    "StagedKubernetesNetworkPolicy",
    "NetworkSet",
    "GlobalNetworkSet",
    "HostEndpoint",
    "BGPPeer",
    "BGPFilter",
    "BGPConfiguration",
    "FelixConfiguration",
    "KubeControllersConfiguration",
    "IPAMConfiguration",
    "CalicoNodeStatus",
    "IPReservation",
    "IPPool",
    "Tier",
]
OPERATOR_KINDS = ["APIServer", "Goldmane"]
OTHER_KINDS = [
    *((OPERATOR, kind) for kind in OPERATOR_KINDS),
    ("networking.k8s.io/v1", "NetworkPolicy"),
    ("v1", "Secret"),
    ("v1", "ConfigMap"),
]
BUILT_IN_TIERS = ("default", "kube-admin", "kube-baseline")

SETS = ("nets", "types", "allowedUses", "reservedCIDRs", "expectedIPs", "ignoredInterfaces")
DEFAULTS = {
    "IPPool": {
        "allowedUses": ["Tunnel", "Workload"],
        "ipipMode": "Never",
        "vxlanMode": "Never",
        "nodeSelector": "all()",
        "assignmentMode": "Automatic",
        "natOutgoing": False,
        "disabled": False,
    },
    "Tier": {"order": 1000000, "defaultAction": "Deny"},
    "BGPPeer": {"keepOriginalNextHop": False},
    "BGPConfiguration": {"logSeverityScreen": "Info", "serviceLoadBalancerAggregation": "Enabled"},
    "FelixConfiguration": {
        "floatingIPs": "Disabled",
        "bpfConnectTimeLoadBalancing": "TCP",
        "bpfHostNetworkedNATWithoutCTLB": "Enabled",
        "bpfLogLevel": "",
        "nftablesMode": "Auto",
        "nftablesFlowTableOffload": "Disabled",
    },
    "KubeControllersConfiguration": {
        "prometheusMetricsPort": 9094,
        "healthChecks": "Enabled",
        "controllers": {},
    },
    "IPAMConfiguration": {
        "autoAllocateBlocks": True,
        "strictAffinity": False,
        "maxBlocksPerHost": 0,
    },
    "StagedKubernetesNetworkPolicy": {"stagedAction": "Set"},
    **{
        kind: {"tier": "default", "stagedAction": "Set", "doNotTrack": False, "preDNAT": False}
        for kind in POLICIES
    },
}


def stored_as(server, kind):
    """The apiVersion and kind under which kube-apiserver itself holds a kind of Calico's."""
    with suppress(LookupError):
        server.path(STORAGE, "IPPool")
        return STORAGE, "IPAMConfig" if kind == "IPAMConfiguration" else kind
    return V3, kind


def shown(stored):
    """A stored object as Calico shows it."""
    if stored["apiVersion"] != STORAGE:
        return stored
    kind = "IPAMConfiguration" if stored["kind"] == "IPAMConfig" else stored["kind"]
    metadata = copy.deepcopy(stored["metadata"])
    packed = json.loads(metadata.get("annotations", {}).pop(PACKED, "{}"))
    for key in ("labels", "annotations"):
        metadata[key] = metadata.get(key, {}) | packed.get(key, {})
    return {**stored, "apiVersion": V3, "kind": kind, "metadata": metadata}


def live(server, kind, name, namespace=""):
    """One of Calico's objects, or None."""
    stored = server.get(*stored_as(server, kind), name, namespace)
    return stored and shown(stored)


def edit(server, kind, name, patch, namespace="", manager="kubectl-patch"):
    """Patch the stored object, as someone else."""
    server.patch(server.get(*stored_as(server, kind), name, namespace), patch, manager)


def everything(server):
    """Every stored object that a test may have made, by apiVersion, kind, namespace and name."""
    found = {}
    for api_version, kind in [*(stored_as(server, kind) for kind in CALICO_KINDS), *OTHER_KINDS]:
        with suppress(LookupError):
            for item in server.items(api_version, kind):
                stored = {"apiVersion": api_version, "kind": kind, **item}
                name = item["metadata"]["name"]
                is_built_in = kind == "Tier" and name in BUILT_IN_TIERS
                if not is_built_in and "apiserver-" not in name:
                    found[key_of(shown(stored))] = stored
    return found


def key_of(manifest):
    metadata = manifest["metadata"]
    place = metadata.get("namespace", ""), metadata["name"]
    return manifest["apiVersion"], manifest["kind"], *place


def meanings(server):
    """What every object of `everything` means, with calicogen's own marks."""
    return {key: meaning(shown(stored), True) for key, stored in everything(server).items()}


def meaning(manifest, with_marks=False):
    """A form that is equal for two objects that Calico or Kubernetes treats alike."""
    result = {key: _respelled(key, manifest[key]) for key in ("spec", "data") if key in manifest}
    spec = result.setdefault("spec", {})
    if manifest["apiVersion"] == V3:
        defaults = DEFAULTS.get(manifest["kind"], {})
        if manifest["kind"] == "IPPool":
            defaults = {**defaults, "blockSize": 122 if ":" in spec["cidr"] else 26}
        for key, default in defaults.items():
            if spec.get(key) == default:
                del spec[key]
        if manifest["kind"] in POLICIES and "types" not in spec:
            spec["types"] = [way for way in ("Egress", "Ingress") if way.lower() in spec]
    for key in ("labels", "annotations"):
        result[key] = {
            name: value
            for name, value in manifest["metadata"].get(key, {}).items()
            if name != "projectcalico.org/tier"
            and (with_marks or not name.startswith("calicogen/"))
        }
    return result


def _respelled(key, value):
    if isinstance(value, dict):
        fields = {key: _respelled(key, inner) for key, inner in value.items()}
        empty = [key for key in ("source", "destination") if fields.get(key) == {}]
        return {key: inner for key, inner in fields.items() if key not in empty and inner != []}
    if isinstance(value, list):
        items = [_respelled(key, item) for item in value]
        return sorted(items) if key in SETS else items
    if key == "cidr":
        return str(ipaddress.ip_network(value))
    if isinstance(value, str) and re.fullmatch(r"(\d+[hms])+", value):
        seconds = {"h": 3600, "m": 60, "s": 1}
        return sum(int(count) * seconds[unit] for count, unit in re.findall(r"(\d+)(.)", value))
    return value


def clear(server):
    for stored in everything(server).values():
        if stored["metadata"].get("finalizers"):
            server.patch(stored, {"metadata": {"finalizers": None}})
        server.delete(stored)


def emptied_afterwards(site):
    """For a fixture: yields the site, and then removes whatever the test has left on it."""
    site.server.add_namespaces("shop", "team")
    yield site
    clear(site.server)
