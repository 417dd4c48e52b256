"""`up`, `check` and `down` on hosts that carry traffic."""

import json
import re
from types import SimpleNamespace

import pytest

from lab import SPEC, connection, datagram_arrives, source_seen, spec_of

BRIDGE, TUNNEL = "br5199537", "vx5199537"
CONFLIST = "/opt/cni/config/web.conflist"


def deployed(lab, count=2, **settings):
    agents = lab.agents(count)
    spec = spec_of(agents, **settings)
    for host in agents:
        host.deploy(spec)
    return agents, spec


@pytest.mark.parametrize("provider", ["iptables", "nftables"])
def test_hosts_come_and_go_without_moving_a_range_or_breaking_a_connection(
    lab, calicogen, tmp_path, provider
):
    agents = lab.agents(3)
    newcomer = lab.host("nomad00", 10)
    path = tmp_path / "nomad.json"

    def plan_and_deploy(spec, hosts):
        path.write_text(json.dumps(spec))
        calicogen("nomad", "plan", path)
        for host in hosts:
            host.deploy(json.loads(path.read_text()))
        return json.loads(path.read_text())

    hosts = {host.name: {"address": host.address} for host in agents}
    spec = plan_and_deploy(spec_of([], hosts=hosts, firewall={"provider": provider}), agents)
    leaving, *staying = agents
    gone, first, second = (host.container("web") for host in agents)
    source_seen(gone, first)
    conflists = [host.file(CONFLIST).read_text() for host in staying]

    with connection(first, second) as across, connection(first, lab.outside) as translated:
        spec["hosts"]["nomad00"] = {"address": newcomer.address}
        spec = plan_and_deploy(spec, lab.hosts)
        arrived = newcomer.container("web")
        assert source_seen(arrived, second) == "192.168.3.96"

        # While a host still sends, the others learn from it again.
        leaving.sh("ip link set eth0 down")
        del spec["hosts"][leaving.name]
        plan_and_deploy(spec, [*staying, newcomer])
        assert staying[0].peers(TUNNEL) == {staying[1].address, newcomer.address}
        assert [host.nomad("up").stdout for host in staying] == ["nothing to change\n"] * 2
        across.exchange()
        translated.exchange()
    assert [host.file(CONFLIST).read_text() for host in staying] == conflists


@pytest.fixture(scope="module")
def pair(labs):
    """The first host uses iptables and the second nftables."""
    with labs() as lab:
        agents, spec = deployed(lab)
        agents[1].deploy(spec | {"firewall": {"provider": "nftables"}})
        yield SimpleNamespace(
            lab=lab, agents=agents, containers=[host.container("web") for host in agents]
        )


@pytest.mark.parametrize(
    ("index", "damage", "finding"),
    [
        (0, f"ip link delete {TUNNEL}", f"{TUNNEL} is missing"),
        (0, f"ip link delete {BRIDGE}", f"{BRIDGE} is missing"),
        (
            0,
            f"bridge fdb delete 00:00:00:00:00:00 dev {TUNNEL} dst 10.90.0.12",
            "entry for 10.90.0.12 is missing",
        ),
        (
            0,
            f"bridge fdb append 00:00:00:00:00:00 dev {TUNNEL} dst 10.90.0.1",
            "10.90.0.1 has a peer entry",
        ),
        (0, f"ip link set {BRIDGE} down", f"{BRIDGE} is down"),
        (0, f"ip link set {TUNNEL} nomaster", f"{TUNNEL} is not on {BRIDGE}"),
        (0, f"ip link set {TUNNEL} mtu 1300", "MTU 1300, not 1450"),
        (0, f"ip link set {TUNNEL} type vxlan local 10.90.0.99", "another uplink, address, port"),
        (0, f"ip address flush dev {BRIDGE}", "lacks the address 192.168.3.2/24"),
        (0, "ip route delete 192.168.3.0/24", "route to 192.168.3.0/24 is missing"),
        (0, "echo 0 > /proc/sys/net/ipv4/ip_forward", "forwarding is off"),
        (0, "iptables -t nat -F POSTROUTING", "firewall rules"),
        (0, "iptables -D CALICOGEN-INPUT 2", "firewall rules"),
        (1, "nft delete table ip calicogen", "firewall rules"),
        (1, "nft insert rule ip calicogen forward drop", "firewall rules"),
    ],
)
def test_check_names_the_damage_and_up_mends_it(pair, index, damage, finding):
    host = pair.agents[index]
    with connection(*pair.containers) as open_connection:
        host.sh(damage)
        assert finding in host.nomad("up", "--dry-run", status=1).stdout
        found = host.nomad("check", status=1).stderr
        assert re.search(rf"error\[nomad-drift\].*{re.escape(finding)}", found)
        assert finding in host.nomad("up").stdout
        host.nomad("check")
        open_connection.exchange()
    assert source_seen(pair.containers[index], pair.lab.outside) == host.address


@pytest.mark.parametrize(
    ("damage", "cure", "finding"),
    [
        (
            "ip link set p12 nomaster",
            "ip link set p12 master lan",
            "nomad02 (192.168.3.33) does not answer",
        ),
        (
            "ip link set p12 mtu 1400",
            "ip link set p12 mtu 1500",
            "answers small packets, but none of 1450 bytes",
        ),
    ],
)
def test_check_finds_a_fault_between_healthy_hosts(pair, damage, cure, finding):
    pair.lab.outside.sh(damage)
    try:
        found = pair.agents[0].nomad("check", status=1).stderr
    finally:
        pair.lab.outside.sh(cure)
    assert finding in found
    assert re.findall(r"error\[(.+?)\]", found) == ["nomad-no-answer"]


@pytest.mark.parametrize("provider", ["iptables", "nftables"])
def test_up_and_down_touch_only_what_they_made(lab, provider):
    host = lab.host("nomad01", 11)
    host.sh("ip link add vx77 type vxlan id 77 dstport 4789; ip link add br77 type bridge")
    host.sh(
        "iptables -A INPUT -p tcp --dport 22 -j ACCEPT; iptables -t nat -N OTHER; nft add table ip other"
    )
    host.write("/opt/cni/config/other.conflist", '{"name": "other"}')
    snapshot = "ip -br link; ip route; iptables-save | grep -e ^-A -e '^:[A-Z-]* -'; nft list tables | grep -e other -e cal"
    before = host.sh(snapshot)

    host.deploy(spec_of([host], firewall={"provider": provider}))
    assert host.sh(snapshot) != before
    host.nomad("down")

    assert host.sh(snapshot) == before
    assert host.file("/opt/cni/config/other.conflist").exists()
    assert host.nomad("down").stdout == "nothing to change\n"


def test_changing_the_provider_leaves_no_rules_behind(lab):
    (host,), spec = deployed(lab, 1)
    for provider, expected in [
        ("nftables", (False, True)),
        ("iptables", (True, False)),
        ("none", (False, False)),
    ]:
        host.deploy(spec | {"firewall": {"provider": provider}})
        assert (
            "CALICOGEN" in host.sh("iptables-save"),
            "calicogen" in host.sh("nft list tables"),
        ) == expected
    assert [path.name for path in host.file("/etc/calicogen").iterdir()] == ["nomad.yml"]


def test_the_jump_takes_its_place_among_numbered_rules(lab):
    host = lab.host("nomad01", 11)
    for comment in ["000 loopback", "080 ssh", "999 drop the rest"]:
        host.sh(f"iptables -A INPUT -i lo -m comment --comment '{comment}' -j ACCEPT")

    def numbers(chain):
        return [line.split('"')[1][:3] for line in host.sh(f"iptables -S {chain}").splitlines()[1:]]

    host.deploy(spec_of([host, lab.host("nomad02", 12)]))
    assert numbers("INPUT") == ["000", "050", "080", "999"]
    host.deploy(spec_of(lab.hosts, firewall={"rule_order": "090"}))
    assert numbers("INPUT") == ["000", "080", "090", "999"]
    assert numbers("CALICOGEN-INPUT") == ["090", "091", "100", "200"]


def test_a_removed_network_stays_until_its_containers_are_gone(lab):
    agents, spec = deployed(lab)
    containers = [host.container("web") for host in agents]
    conflist = agents[0].file(CONFLIST).read_text()
    with connection(*containers) as open_connection:
        agents[0].write(SPEC, json.dumps(spec | {"networks": {}, "firewall": {"vxlan": False}}))
        assert "nomad-still-in-use" in agents[0].nomad("up").stderr
        assert not agents[0].file(CONFLIST).exists()
        open_connection.exchange()

    agents[0].write(CONFLIST, conflist)
    containers[0].remove()
    assert "nomad-still-in-use" not in agents[0].nomad("up").stderr
    assert set(agents[0].links()) == {"lo", "eth0"}


@pytest.mark.parametrize(
    ("change", "finding"),
    [
        (
            {"hosts": {"nomad01": {"address": "10.90.0.11", "slot": 1}}},
            "cannot move from 192.168.3.2 to 192.168.3.33 under 1 container",
        ),
        (
            {"networks": {"www": {"cidr": "192.168.3.0/24", "slots": 8}}},
            "cannot be renamed from `web` under 1 container",
        ),
        (
            {"networks": {"web": {"cidr": "192.168.3.0/24", "slots": 8, "vni": 4}}},
            f"already routed through {BRIDGE}",
        ),
    ],
    ids=["slot", "name", "id"],
)
def test_a_slot_a_name_or_an_id_changes_only_once_the_host_is_drained(lab, change, finding):
    (host,), spec = deployed(lab, 1)
    container = host.container("web")
    files = "sha256sum /opt/cni/config/* /etc/calicogen/* /etc/nomad.d/*"
    before = host.sh(files)
    assert finding in host.render(spec | change, status=1).stderr
    assert finding in host.nomad("up", "-", stdin=json.dumps(spec | change), status=1).stderr
    assert host.sh(files) == before
    later = host.container("web")
    assert source_seen(container, later) == container.address
    assert source_seen(later, lab.outside) == host.address
    elsewhere = ("--host", host.name, "--out-dir", "/run/image")
    host.nomad("render", "-", *elsewhere, stdin=json.dumps(spec | change))

    container.remove()
    later.remove()
    host.deploy(spec | change)


@pytest.mark.parametrize("version", ["0.3.0", "0.3.1", "0.4.0", "1.1.0"])
def test_containers_start_with_any_cni_version_that_a_spec_may_have(lab, version):
    host = lab.host("nomad01", 11)
    spec = spec_of([host])
    spec["networks"]["web"]["cni_proto_version"] = version
    assert ("nomad-cni-version" in host.render(spec).stderr) == (version != "0.4.0")
    assert host.nomad("up").stderr == ""
    assert source_seen(host.container("web"), lab.outside) == host.address


def test_a_subnet_grows_under_its_containers(lab):
    network = {"cidr": "192.168.2.0/24", "slot_size": 31, "vni": 2}
    (host,), spec = deployed(lab, 1, networks={"web": network})
    before = host.container("web")
    host.deploy(spec | {"networks": {"web": network | {"cidr": "192.168.2.0/23"}}})
    assert source_seen(before, host.container("web")) == before.address
    assert source_seen(before, lab.outside) == host.address


def test_one_network_is_brought_down_and_up_alone(lab):
    networks = {
        "web": {"cidr": "192.168.3.0/24", "slots": 8},
        "db": {"cidr": "192.168.4.0/24", "slots": 8, "vni": 4},
    }
    (host,), _ = deployed(lab, 1, networks=networks)
    host.nomad("down", "--network", "db")
    assert set(host.links()) == {"lo", "eth0", BRIDGE, TUNNEL}
    host.nomad("check", "--network", "web")
    host.nomad("check", "--network", "db", status=1)
    host.nomad("up", "--network", "db")
    host.nomad("check")


def test_jumbo_frames_another_port_and_no_learning(lab):
    agents = lab.agents(2)
    for host in agents:
        host.sh("ip link set eth0 mtu 9000")
    lab.outside.sh("ip link set p11 mtu 9000; ip link set p12 mtu 9000")
    spec = spec_of(agents, mtu=9000, port=8472)
    spec["networks"]["web"]["learning"] = False
    for host in agents:
        host.deploy(spec)
    containers = [host.container("web") for host in agents]
    assert source_seen(*containers) == containers[0].address
    assert datagram_arrives(*containers, bytes(8922))
    tunnel = agents[0].links()[TUNNEL]
    settings = tunnel["linkinfo"]["info_data"]
    assert (tunnel["mtu"], settings["port"], settings["learning"]) == (8950, 8472, False)
    agents[0].nomad("check")


@pytest.mark.parametrize(
    ("obstacle", "finding"),
    [
        ("ip link add vxbr5199537 type bridge", "drain the host"),
        (f"ip link add {TUNNEL} type vxlan id 1 dstport 4789", f"the name {TUNNEL} is taken"),
        (f"ip link add {BRIDGE} type veth peer name other", f"the name {BRIDGE} is taken"),
        ("ip route add 192.168.3.0/24 via 10.90.0.1", "already routed through eth0"),
        ("ip link set eth0 mtu 1400", "eth0 has MTU 1400"),
        ("ip address flush dev eth0", "no device here has 10.90.0.11"),
    ],
)
def test_up_refuses_what_is_in_the_way(lab, obstacle, finding):
    host = lab.host("nomad01", 11)
    host.sh(obstacle)
    before = host.sh("ip -br link; ip route")
    found = host.deploy(spec_of([host]), status=1).stderr
    assert finding in found
    assert ("nomad-oldest-layout" if "vxbr" in obstacle else "nomad-host-conflict") in found
    assert host.sh("ip -br link; ip route") == before


def test_up_without_root_says_so(lab):
    (host,), _ = deployed(lab, 1)
    as_nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    assert (
        "run as root"
        in host.run(*as_nobody, "/usr/local/bin/calicogen", "nomad", "up", status=2).stderr
    )
