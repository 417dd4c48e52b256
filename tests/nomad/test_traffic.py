"""What passes between three hosts, and what does not, with each attachment and each firewall."""

import itertools
import os
import socket
from types import SimpleNamespace

import pytest

from lab import PATIENCE, SILENCE, Namespace, datagram_arrives, is_cut_off, source_seen, spec_of
from support.machine import wait_for

NETWORKS = {
    "web": {"cidr": "192.168.3.0/24", "slots": 8},
    "db": {"cidr": "192.168.4.0/24", "slots": 8},
    "other": {"cidr": "192.168.5.0/24", "slots": 8},
}
SITES = list(itertools.product(["bridge", "macvlan"], ["iptables", "nftables"]))


@pytest.fixture(scope="module", params=SITES, ids="-".join)
def site(request, labs):
    attachment, provider = request.param
    with labs() as lab:
        agents = lab.agents(3)
        ingress = [lab.host("ingress01", 21)] if attachment == "macvlan" else []
        firewall = {"provider": provider, "cut_off": True, "connect": [["web", "db"]]}
        spec = spec_of(agents, ingress, networks=NETWORKS, firewall=firewall)
        for host in ingress:
            host.sh("ip address add 10.90.0.20/24 dev eth0")
        for host in lab.hosts:
            if provider == "iptables":
                host.sh("iptables -P FORWARD DROP")  # as Docker does
            host.deploy(spec)
        yield SimpleNamespace(
            lab=lab,
            spec=spec,
            agents=agents,
            ingress=ingress,
            web=[host.container("web", ports={8080: 80}) for host in agents],
            db=[host.container("db") for host in agents[:2]],
            other=[host.container("other") for host in agents[:2]],
        )


def test_containers_draw_from_their_hosts_ranges(site):
    assert [container.address for container in site.web] == [
        "192.168.3.3",
        "192.168.3.34",
        "192.168.3.65",
    ]


def test_tcp_passes_between_all_containers_with_their_own_addresses(site):
    for client, server in itertools.permutations(site.web, 2):
        assert source_seen(client, server) == client.address


@pytest.mark.parametrize("size", [1422, 1472, 9000])
def test_full_size_udp_passes(site, size):
    for client, server in itertools.permutations(site.web, 2):
        assert datagram_arrives(client, server, os.urandom(size))


def test_a_host_reaches_its_own_containers_and_the_others(site):
    for container in site.web:
        assert source_seen(site.agents[0], container) == "192.168.3.2"


def test_nat_hides_containers_from_the_outside_and_leaves_the_tunnel_alone(site):
    router = site.ingress[0] if site.ingress else site.agents[1]
    assert source_seen(site.web[1], site.lab.outside) == router.address
    for host in site.ingress:
        with host.socket() as client, site.lab.outside.socket() as server:
            server.bind(("", 0))
            server.listen()
            client.bind(("10.90.0.20", 0))
            client.connect((site.lab.outside.address, server.getsockname()[1]))
            accepted, (source, _) = server.accept()
            accepted.close()
            assert source == "10.90.0.20"


def test_a_mapped_port_is_reached_from_outside_and_from_a_network_that_is_cut_off(site):
    published = {"port": 80, "via": (site.agents[0].address, 8080)}
    source = source_seen(site.lab.outside, site.web[0], **published)
    assert source == ("192.168.3.2" if site.ingress else site.lab.outside.address)
    assert source_seen(site.other[0], site.web[0], **published)


def test_the_cut_off_passes_connected_networks(site):
    for one, another in itertools.product(site.web[:2], site.db):
        assert source_seen(one, another) == one.address
        assert source_seen(another, one) == another.address
    assert source_seen(site.other[0], site.other[1]) == site.other[0].address


def test_the_cut_off_blocks_the_rest_and_only_while_it_is_on(site):
    pairs = [
        (site.web[0], site.other[0]),
        (site.other[0], site.web[1]),
        (site.db[1], site.other[0]),
    ]
    assert all(is_cut_off(*pair) for pair in pairs)
    try:
        for host in site.lab.hosts:
            host.deploy(site.spec | {"firewall": site.spec["firewall"] | {"cut_off": False}})
        assert all(datagram_arrives(*pair) for pair in pairs)
    finally:
        for host in site.lab.hosts:
            host.deploy(site.spec)


def test_tunnel_traffic_is_taken_from_members_only(site):
    """An ARP request inside VXLAN, which a host that takes it remembers the sender of."""
    target = site.agents[2]

    def send_as(sender, number):
        mac, address = bytes([2, 0, 0, 0, 0, number]), f"192.168.3.{number}"
        arp = bytes.fromhex("0806 0001 0800 0604 0001") + mac + socket.inet_aton(address)
        frame = b"\xff" * 6 + mac + arp + bytes(6) + socket.inet_aton("192.168.3.64")
        with sender.socket(socket.SOCK_DGRAM) as tunnel:
            tunnel.sendto(
                b"\x08\0\0\0" + (5199537 << 8).to_bytes(4, "big") + frame, (target.address, 4789)
            )
        return f"{address} "

    refused = [
        send_as(site.lab.outside, 250),
        send_as(site.other[0], 251),
        send_as(site.other[1], 252),
    ]
    taken = send_as(site.agents[0], 253)
    wait_for("the member's request", lambda: taken in target.sh("ip neighbour"), PATIENCE)
    neighbours = target.sh(f"sleep {SILENCE}; ip neighbour")
    assert not [address for address in refused if address in neighbours]


def test_the_hosts_addresses_in_other_networks_are_cut_off_too(site):
    assert is_cut_off(site.other[0], Namespace(site.agents[1].path, "192.168.3.33"))


def test_check_passes_and_a_second_up_changes_nothing(site):
    for host in site.lab.hosts:
        assert f"{3 * (len(site.lab.hosts) - 1)} addresses answer" in host.nomad("check").stdout
        assert host.nomad("up").stdout == "nothing to change\n"
