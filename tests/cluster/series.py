"""Seeded series of edits to one inventory, over every kind, with what must hold after each apply."""

import copy
import json
import random

from cluster.live_objects import V3, clear, edit, everything, key_of, meaning, shown, stored_as
from cluster.site_under_test import OPERATOR

ALLOW = {"action": "Allow"}
WEB = {"action": "Allow", "protocol": "TCP", "destination": {"ports": [80, "8000:8100"]}}
DENY = {"action": "Deny", "source": {"nets": ["192.0.2.0/24", "198.51.100.0/24"]}}
NETS = [["192.0.2.0/24"], ["192.0.2.0/24", "2001:db8::/32"], ["2001:db8::/32", "192.0.2.0/24"]]
RULES = {"ingress": [[ALLOW], [WEB, DENY], [DENY, WEB]], "egress": [None, [ALLOW], [DENY, ALLOW]]}
POLICY = {
    **RULES,
    "order": [None, 10, 10.5],
    "selector": ["app == 'a'", "app == 'b'"],
    "tier": [None, "default", "security"],
    "serviceAccountSelector": [None, "has(a)"],
}
GLOBAL_POLICY = {**POLICY, "namespaceSelector": [None, "stage == 'test'"], "preDNAT": [None, False]}
DEPLOYMENT = [None, {"spec": {"minReadySeconds": 5}}, {"metadata": {"labels": {"a": "b"}}}]
PEER = {
    "peerIP": ["192.0.2.1"],
    "asNumber": [64513, 64514],
    "maxRestartTime": [None, "120s", "2m", "90s"],
    "keepOriginalNextHop": [None, False, True],
    "filters": [None, ["only"]],
}
POOL = {"natOutgoing": [None, False, True], "nodeSelector": [None, "all()", "has(a)"]}
FELIX = {
    "routeRefreshInterval": [None, "90s", "1m30s", "2m"],
    "logSeverityScreen": [None, "Debug", "Warning"],
    "floatingIPs": [None, "Disabled", "Enabled"],
    "prometheusMetricsEnabled": [None, False, True],
}

# Each object that the inventory may have, with the values that each of its fields may take.
CHOICES = {
    (V3, "Tier", "", "security"): {"order": [None, 200, 1000000], "defaultAction": [None, "Pass"]},
    (V3, "NetworkPolicy", "shop", "web"): POLICY,
    (V3, "NetworkPolicy", "team", "db"): POLICY,
    (V3, "GlobalNetworkPolicy", "", "lock"): GLOBAL_POLICY,
    (V3, "StagedNetworkPolicy", "shop", "web"): POLICY,
    (V3, "StagedGlobalNetworkPolicy", "", "lock"): GLOBAL_POLICY,
    (V3, "StagedKubernetesNetworkPolicy", "shop", "trial"): {
        "podSelector": [{"matchLabels": {"a": "1"}}, {"matchLabels": {"b": "2"}}],
        "policyTypes": [["Ingress"]],
        "ingress": [None, [{"ports": [{"port": 80, "protocol": "TCP"}]}]],
    },
    (V3, "NetworkSet", "shop", "partners"): {"nets": [None, *NETS]},
    (V3, "GlobalNetworkSet", "", "office"): {"nets": [None, *NETS]},
    (V3, "HostEndpoint", "", "n1"): {
        "node": ["n1"],
        "interfaceName": [None, "eth0"],
        "expectedIPs": [["192.0.2.10"], ["192.0.2.11", "192.0.2.10"]],
        "profiles": [None, ["a", "b"], ["b", "a"]],
    },
    (V3, "BGPFilter", "", "only"): {
        "exportV4": [None, [{"action": "Reject"}]],
        "importV4": [None, [{"action": "Accept"}]],
    },
    (V3, "BGPPeer", "", "tor"): PEER,
    (V3, "BGPConfiguration", "", "default"): {
        "asNumber": [None, 64512],
        "serviceClusterIPs": [None, [{"cidr": "10.96.0.0/16"}]],
        "logSeverityScreen": [None, "Info", "Debug"],
    },
    (V3, "FelixConfiguration", "", "default"): FELIX,
    (V3, "FelixConfiguration", "", "node.n1"): FELIX,
    (V3, "IPPool", "", "v4"): {**POOL, "cidr": ["10.50.0.0/16"], "vxlanMode": [None, "Always"]},
    (V3, "IPPool", "", "v6"): {**POOL, "cidr": ["fd00:48::/64"], "disabled": [None, False, True]},
    (V3, "IPReservation", "", "gateways"): {"reservedCIDRs": NETS},
    (V3, "IPAMConfiguration", "", "default"): {"strictAffinity": [False, True]},
    (V3, "KubeControllersConfiguration", "", "default"): {
        "controllers": [{}],
        "logSeverityScreen": [None, "Warning"],
        "etcdV3CompactionPeriod": [None, "600s"],
    },
    (V3, "CalicoNodeStatus", "", "n1"): {
        "node": ["n1"],
        "classes": [["Agent"], ["BGP"]],
        "updatePeriodSeconds": [30, 60],
    },
    (OPERATOR, "APIServer", "", "default"): {"apiServerDeployment": DEPLOYMENT},
    (OPERATOR, "Goldmane", "", "default"): {"goldmaneDeployment": DEPLOYMENT},
    ("networking.k8s.io/v1", "NetworkPolicy", "team", "open"): {
        "podSelector": [{}, {"matchLabels": {"a": "1"}}],
        "policyTypes": [["Ingress"]],
        "ingress": [None, [{}]],
    },
    ("v1", "Secret", "team", "login"): {"a": ["b25l", "dHdv"], "b": [None, "b25l"]},
    ("v1", "ConfigMap", "shop", "notes"): {"a": ["one", "two"], "b": [None, "one"]},
}
METADATA = {"labels": [{}, {"trusted": "yes"}, {"team": "a"}], "annotations": [{}, {"note": "x"}]}
# A prune leaves these, without the inventory's fields.
OF_THE_CLUSTER = [key for key in CHOICES if key[3] == "default" and key[0] == V3]
FELIX_DEFAULT = (V3, "FelixConfiguration", "", "default")
BY_SOMEONE_ELSE = {"wireguardEnabled": True}


class Series:
    """One inventory, which `edit` changes at random."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.objects = {}

    def edit(self):
        for key, fields in CHOICES.items():
            roll = self.random.random()
            if roll < 0.2:
                self.objects.pop(key, None)
            elif roll < 0.7:
                choices, chosen = {**fields, **METADATA}, self.objects.setdefault(key, {})
                for field, values in choices.items():
                    if field not in chosen or self.random.random() < 0.4:
                        chosen[field] = self.random.choice(values)
        for key in [key for key in self.objects if key[1].startswith("Staged")]:
            self.objects.pop((key[0], key[1].removeprefix("Staged"), *key[2:]), None)
        for field, key in (
            ("tier", (V3, "Tier", "", "security")),
            ("filters", (V3, "BGPFilter", "", "only")),
        ):
            if any(chosen.get(field) not in (None, "default") for chosen in self.objects.values()):
                self.objects.setdefault(key, {})

    def manifests(self):
        manifests = []
        for (api_version, kind, namespace, name), chosen in self.objects.items():
            fields = {field: value for field, value in chosen.items() if value is not None}
            metadata = {"name": name, **({"namespace": namespace} if namespace else {})}
            metadata |= {key: fields.pop(key, {}) for key in METADATA}
            body = "data" if api_version == "v1" else "spec"
            manifests.append(
                {"apiVersion": api_version, "kind": kind, "metadata": metadata, body: fields}
            )
        return copy.deepcopy(manifests)

    def inventory(self):
        allow = ["encapsulation", "nat-outgoing", "prune-all"]
        return {"name": "series", "allow": allow, "manifests": self.manifests()}


def add_others(site):
    """Objects that are not the inventory's: somebody's own, another inventory's, and one field."""
    server = site.server
    for kind, name, spec in [
        ("GlobalNetworkPolicy", "theirs", {"types": ["Ingress"], "selector": "has(theirs)"}),
        ("FelixConfiguration", "default", BY_SOMEONE_ELSE),
    ]:
        api_version, kind = stored_as(server, kind)
        manifest = {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}}
        server.apply({**manifest, "spec": spec}, "someone")
    site.run("apply", {"name": "other", "network_sets": {"shop/theirs": {"nets": ["::/0"]}}})
    return {key: stored for key, stored in everything(server).items() if key != FELIX_DEFAULT}


def state(server, others):
    """What the cluster means, after checking that the objects of others have not been written to."""
    found = everything(server)
    assert {key: found.pop(key, None) for key in others} == others
    means = {key: meaning(shown(stored)) for key, stored in found.items()}
    assert means[FELIX_DEFAULT]["spec"].pop("wireguardEnabled") is True
    return without_blanks(
        {key: value for key, value in means.items() if not key[3].startswith("calicogen-index-")}
    )


def without_blanks(meanings):
    """A cluster-wide configuration that sets nothing is the same as none."""
    blank = {"spec": {}, "labels": {}, "annotations": {}}
    return {
        key: value for key, value in meanings.items() if key not in OF_THE_CLUSTER or value != blank
    }


def run_series(site, seed, steps, switch):
    """`switch(random)` is called before each run, and may change the API that it will find."""
    series, others = Series(seed), add_others(site)
    for step in range(steps):
        series.edit()
        inventory = series.inventory()
        where = f"seed {seed}, step {step}: {json.dumps(inventory)}"
        switch(series.random)
        site.run("apply", inventory, "--prune")
        expected = without_blanks({key_of(each): meaning(each) for each in series.manifests()})
        assert state(site.server, others) == expected, where
        switch(series.random)
        assert site.changes("diff", inventory, "--prune", status=None) == {}, where

    switch(series.random)
    site.run("apply", inventory, "--absent")
    assert state(site.server, others) == {}, where
    site.run("apply", inventory)
    assert state(site.server, others) == expected, where
    clear(site.server)


def rewrite_as_calico(server):
    """Do to each object what Calico's API server and calico-node were recorded doing.

    They write the whole object under their own field manager, respell durations and drop a plain `false`.
    """
    respelled = {"90s": "1m30s", "120s": "2m0s", "2m": "2m0s", "600s": "10m0s"}
    for (api_version, kind, namespace, name), stored in everything(server).items():
        if (
            api_version == V3
            and shown(stored)["metadata"].get("labels", {}).get("calicogen/inventory") == "series"
        ):
            spec = {
                key: respelled.get(value, value) if isinstance(value, str) else value
                for key, value in stored["spec"].items()
            }
            spec |= {
                key: None
                for key in ("preDNAT", "natOutgoing", "disabled", "keepOriginalNextHop")
                if spec.get(key) is False
            }
            edit(
                server,
                kind,
                name,
                {"metadata": {"managedFields": [{}]}, "spec": spec},
                namespace,
                "calico",
            )
