"""What a running cluster has and a bare API server lacks: nodes, pods and their addresses."""

import ipaddress
import json
import re
import uuid
from contextlib import suppress
from dataclasses import replace

from cluster.live_objects import STORAGE, V3, clear, stored_as
from support.machine import ROOT, wait_for
from support.manifests import manifest

RECORDED_IPAM = ROOT / "tests" / "recorded" / "ipam"
CONTROL_PLANE = {"node-role.kubernetes.io/control-plane": ""}
RBAC = "rbac.authorization.k8s.io"
KINDS = [
    *(("v1", kind) for kind in ("Node", "Pod", "Event", "Service")),
    ("apps/v1", "DaemonSet"),
    ("discovery.k8s.io/v1", "EndpointSlice"),
    ("operator.tigera.io/v1", "Installation"),
    *(
        (api, kind)
        for api in (V3, STORAGE)
        for kind in ("IPAMBlock", "BlockAffinity", "IPAMHandle")
    ),
]


def node(name, address, labels=None, annotations=None, **info):
    status = {"addresses": [{"type": "InternalIP", "address": address}], "nodeInfo": info}
    labels = {"kubernetes.io/hostname": name, **(labels or {})}
    return manifest("v1", "Node", name, labels=labels, annotations=annotations, status=status)


def pod(name, on, *addresses, namespace="shop", labels=None, host_network=False, **status):
    containers = [{"name": "main", "image": "example.com/main"}]
    spec = {"nodeName": on, "containers": containers, "hostNetwork": host_network}
    if addresses:
        status |= {"podIP": addresses[0], "podIPs": [{"ip": each} for each in addresses]}
    status = {"phase": "Running", **status}
    return manifest("v1", "Pod", name, namespace, labels, spec=spec, status=status)


def system_pod(name, on, labels, ready=True, **status):
    status["conditions"] = [{"type": "Ready", "status": str(ready)}]
    place = {"namespace": "kube-system", "labels": labels, "host_network": True}
    return pod(f"{name}-{on}", on, **place, **status)


def calico_node(on, **state):
    return system_pod("calico-node", on, {"k8s-app": "calico-node"}, **state)


def calico(server, kind, name, **spec):
    """One of Calico's objects in the form that kube-apiserver itself holds."""
    return manifest(*stored_as(server, kind), name, spec=spec)


def block(server, cidr, on, *pods):
    """A block whose first addresses are allocated. Each of `pods` is a name, or the attributes."""
    size = ipaddress.ip_network(cidr).num_addresses
    attributes = [
        {"handle_id": each, "secondary": {"namespace": "shop", "pod": each, "node": on}}
        if isinstance(each, str)
        else each
        for each in pods
    ]
    spec = {
        "cidr": cidr,
        "affinity": f"host:{on}",
        "allocations": [*range(len(pods)), *[None] * (size - len(pods))],
        "unallocated": list(range(len(pods), size)),
        "attributes": attributes,
        "strictAffinity": False,
    }
    return calico(server, "IPAMBlock", cidr.translate(str.maketrans("./:", "---")), **spec)


def put(server, *objects):
    """Create objects, with the status that a kubelet or a controller would give them."""
    for each in objects:
        if each["kind"] == "Pod":
            server.apply(manifest("v1", "ServiceAccount", "default", each["metadata"]["namespace"]))
        made = server.create(each).json()
        if "status" in each and each["kind"] != "Node":
            path = f"{server.path_of(each)}/status"
            # Some of Calico's kinds keep their status in the object itself.
            answer = server.request("PUT", path, made | {"status": each["status"]})
            assert answer.ok or answer.status == 404, answer.body


def remove_all(server):
    for kind in KINDS:
        with suppress(LookupError):
            for each in server.items(*kind):
                if each["metadata"]["name"] != "kubernetes":
                    place = each["metadata"]["name"], each["metadata"].get("namespace", "")
                    server.request("DELETE", server.path(*kind, *place), gracePeriodSeconds="0")
    clear(server)


def as_user(site, folder, *rules, namespace=None):
    """The site for a user who may do only this, and with `namespace` only there.

    Each rule is an API group, resources and verbs. A later call replaces the same user's rules.
    """
    server, name, home = site.server, "limited", namespace or "shop"
    account = manifest("v1", "ServiceAccount", name, home)
    # The server authorizes from a cache. A right that no earlier role had shows when that has this one.
    marker = {"group": "example.com", "resource": uuid.uuid4().hex, "verb": "get"}
    rules = [
        {"apiGroups": [group], "resources": resources, "verbs": verbs}
        for group, resources, verbs in [*rules, (marker["group"], [marker["resource"]], ["get"])]
    ]
    role = "Role" if namespace else "ClusterRole"
    binding = {
        "roleRef": {"apiGroup": RBAC, "kind": role, "name": name},
        "subjects": [{"kind": "ServiceAccount", **account["metadata"]}],
    }
    server.apply(account)
    server.apply(manifest(f"{RBAC}/v1", role, name, namespace, rules=rules))
    server.apply(manifest(f"{RBAC}/v1", f"{role}Binding", name, namespace, **binding))
    question = {
        "user": f"system:serviceaccount:{home}:{name}",
        "resourceAttributes": {"namespace": home, **marker},
    }
    review = manifest("authorization.k8s.io/v1", "SubjectAccessReview", None, spec=question)
    wait_for("the role to count", lambda: server.create(review).json()["status"]["allowed"])
    token = server.request("POST", f"{server.path_of(account)}/token", {}).json()["status"]["token"]
    (folder / name).write_text(server.kubeconfig.read_text().replace(server.token, token))
    return replace(site, kubeconfig=folder / name)


def doctor(site, *flags):
    """What `doctor` answers. Its exit status must be 1 just if it has found an error."""
    done = site.run("doctor", None, "-o", "json", *flags, status=None)
    assert done.returncode in (0, 1), done.stderr
    answer = json.loads(done.stdout)
    assert done.returncode == any(each["severity"] == "error" for each in answer["diagnostics"])
    return answer


def findings_of_a_dry_run(site, inventory, *flags):
    """The severity, code and message of each. The exit status must be 1 just if one is an error."""
    done = site.run("apply", inventory, "--dry-run", *flags, status=None)
    found = re.findall(r"^(error|warning)\[(.*?)\]: (.*)", done.stderr, re.MULTILINE)
    assert done.returncode == any(severity == "error" for severity, *_ in found), done.stderr
    return found


def ipam_counts(answer):
    """The counts of `doctor` that calicoctl has too, with calicoctl's five digits."""
    columns = ("size", "allocated", "reserved", "free", "blocks_claimed")
    unrecorded = (
        int(each["message"].removeprefix("Calico has no record of ").split()[0])
        for each in answer["diagnostics"]
        if each["code"] == "unrecorded-address"
    )
    return {
        "pools": {
            pool["cidr"]: [f"{pool[key]:.5g}" for key in columns] for pool in answer["pools"]
        },
        "leaked": sum(pool["leaked"] for pool in answer["pools"]),
        "unrecorded": sum(unrecorded),
    }
