"""Taking over hosts that nomad_cni set up, while their containers run."""

import json

import pytest
import yaml

from lab import connection, source_seen
from support.machine import ROOT

RECORDED = json.loads((ROOT / "tests/cases/nomad-cni.json").read_text())["compiled_hosts"]["output"]
BRIDGE, TUNNEL = "br8365519", "vx8365519"


def set_up_as_nomad_cni(host):
    """The files and devices of the network cni1, from the recorded values."""
    old = RECORDED[host.name]["cni1"]
    address = old["bridge_address"].split("/")[0]
    settings = (
        f"vxlan_id=8365519\nvxlan_ip={address}\nvxlan_network=192.168.1.0\nvxlan_netmask=24\n"
    )
    devices = f"""
        ip link add {BRIDGE} address {old["bridge_mac"]} up type bridge
        ip link add {TUNNEL} address {old["vxlan_mac"]} type vxlan id 8365519 dev eth0 dstport 4789 local {old["local"]}
        ip link set {TUNNEL} master {BRIDGE} up
        ip address add {old["bridge_address"]} dev {BRIDGE} noprefixroute
        ip route add 192.168.1.0/24 via 10.90.0.20
    """
    peers = "".join(
        f"bridge fdb append 00:00:00:00:00:00 dev {TUNNEL} dst {peer}\n" for peer in old["flood_to"]
    )
    ipam = {"type": "host-local", "ranges": [[old["ipam_range"]]], "dataDir": "/run/cni/ipam-state"}
    conflist = {
        "cniVersion": "1.0.0",
        "name": "cni1",
        "plugins": [{"type": "macvlan", "master": BRIDGE, "ipam": ipam}],
    }
    host.write("/etc/hostname", host.name)
    host.write("/opt/cni/params.conf", "vip=10.90.0.20/24\n")
    host.write("/opt/cni/vxlan/unicast.d/cni1.conf", settings)
    host.write("/opt/cni/vxlan/unicast.d/cni1.sh", devices)
    host.write("/opt/cni/vxlan/unicast-bridge-fdb.d/cni1-bridge-fdb.sh", peers)
    host.write("/opt/cni/config/cni1.conflist", json.dumps(conflist))
    host.sh(devices + peers)


@pytest.fixture
def old_site(lab, calicogen):
    agents = lab.agents(2)
    for host in agents:
        set_up_as_nomad_cni(host)
    imported = calicogen("nomad", "import", *(host.file("/") for host in agents))
    assert "cut_off" in imported.stderr
    return agents, [host.container("cni1") for host in agents], yaml.safe_load(imported.stdout)


def identity(host):
    return [
        (host.links()[name]["ifindex"], host.links()[name]["address"]) for name in (BRIDGE, TUNNEL)
    ]


def test_a_takeover_keeps_devices_addresses_leases_and_connections(old_site):
    agents, containers, spec = old_site
    before = [identity(host) for host in agents]
    with connection(*containers) as open_connection:
        for host in agents:
            host.deploy(spec)
            open_connection.exchange()
    assert [identity(host) for host in agents] == before
    assert agents[0].peers(TUNNEL) == {"10.90.0.12", "10.90.0.20"}
    assert [host.container("cni1").address for host in agents] == ["192.168.1.4", "192.168.1.130"]
    assert source_seen(agents[0], containers[0]) == "192.168.1.2"


def test_what_the_tunnel_learns_from_itself_during_a_takeover_is_removed(old_site):
    """A broadcast between reading the entries and deleting them leaves such an entry behind."""
    (host, _), _, spec = old_site
    host.deploy(spec)
    host.sh(f"bridge fdb add 02:00:00:00:00:01 dev {TUNNEL} dst 127.0.0.1 self dynamic")
    assert "127.0.0.1 has a peer entry" in host.nomad("up").stdout
    assert host.peers(TUNNEL) == {"10.90.0.12", "10.90.0.20"}


def test_a_host_changes_to_the_bridge_only_once_it_is_drained(old_site):
    agents, containers, spec = old_site
    spec["hosts"]["nomad01"]["attachment"] = "bridge"
    agents[1].deploy(spec)
    macvlan = agents[0].file("/opt/cni/config/cni1.conflist").read_text()

    refusal = "cannot change under 1 macvlan container"
    assert refusal in agents[0].render(spec, status=1).stderr
    assert refusal in agents[0].nomad("up", "-", stdin=json.dumps(spec), status=1).stderr
    assert source_seen(agents[0], containers[0]) == "192.168.1.2"
    assert agents[0].file("/opt/cni/config/cni1.conflist").read_text() == macvlan

    containers[0].remove()
    agents[0].deploy(spec)
    bridged = agents[0].container("cni1")
    assert source_seen(bridged, containers[1]) == bridged.address
    assert source_seen(agents[0], bridged) == "192.168.1.2"


def test_an_old_timer_is_reported_while_it_is_enabled(old_site):
    (host, _), _, spec = old_site
    host.write("/etc/systemd/system/cni-purge.timer", "")
    assert "nomad-old-timers" not in host.deploy(spec).stderr
    wants = "/etc/systemd/system/timers.target.wants"
    host.sh(f"mkdir -p {wants}; ln -s ../cni-purge.timer {wants}/")
    warning = host.nomad("up").stderr
    assert "warning[nomad-old-timers]" in warning
    assert "systemctl disable --now cni-purge.timer" in warning
