"""The automatic host endpoints that the model expects, against those of the real controller."""

import json

import pytest

from cluster.live_objects import STORAGE, V3, shown
from cluster.running import calico, node, put
from support.calico_programs import WITHOUT_MIGRATOR, CalicoPrograms
from support.machine import wait_for
from support.manifests import manifest

INTERFACES = {
    "n1": {"eth0": "192.0.2.1", "eth1": "203.0.113.1", "ib0": "198.51.100.1"},
    "n2": {"eth0": "192.0.2.2", "ib0": "198.51.100.2"},
}
TEMPLATES = [
    {"generateName": "outer", "interfacePattern": "^eth[1-9]", "labels": {"zone": "outer"}},
    {
        "generateName": "disks",
        "interfaceCIDRs": ["198.51.100.0/24"],
        "nodeSelector": "rack == 'n2'",
    },
]
POLICY = {"selector": "zone == 'outer' || rack == 'n2'", "types": ["Ingress"]}


@pytest.mark.parametrize(("variable", "count"), [(None, 4), ("enabled", 2)])
def test_each_address_is_behind_the_endpoint_that_the_controller_makes(
    calicogen, apiservers, upstream, request, variable, count
):
    server = apiservers()
    server.load_crds(upstream / "calico-3.33" / "calico.yaml")
    for name, interfaces in INTERFACES.items():
        listed = [{"name": key, "addresses": [address]} for key, address in interfaces.items()]
        annotations = {"projectcalico.org/Interfaces": json.dumps(listed)}
        put(server, node(name, interfaces["eth0"], {"rack": name}, annotations))
    settings = {"hostEndpoint": {"autoCreate": "Enabled", "templates": TEMPLATES}}
    controllers = {"node": settings, **WITHOUT_MIGRATOR}
    put(server, calico(server, "KubeControllersConfiguration", "default", controllers=controllers))

    programs = CalicoPrograms(server, request.getfixturevalue("calico"))
    with programs.controllers("node", **({"AUTO_HOST_ENDPOINTS": variable} if variable else {})):
        wait_for("the endpoints", lambda: len(server.items(STORAGE, "HostEndpoint")) == count)

    def hops(kind, address):
        objects = [
            *(each | {"apiVersion": "v1", "kind": "Node"} for each in server.items("v1", "Node")),
            *(
                shown(each | {"kind": kind}) | {"apiVersion": V3}
                for each in server.items(STORAGE, kind)
            ),
            manifest(V3, "GlobalNetworkPolicy", "shut", spec=POLICY),
        ]
        question = ("--from", "8.8.8.8", "--to", address, "--port", "tcp/80", "-o", "json")
        stdin = "".join(f"---\n{json.dumps(each)}\n" for each in objects)
        done = calicogen("policy", "can-reach", "-", *question, stdin=stdin, status=None)
        assert done.stdout, done.stderr
        return [(hop["host_endpoint"], hop["verdict"]) for hop in json.loads(done.stdout)["hops"]]

    for address in (each for own in INTERFACES.values() for each in own.values()):
        real = hops("HostEndpoint", address)
        assert real[-1][0], address
        assert hops("KubeControllersConfiguration", address) == real, address
    server.stop()
