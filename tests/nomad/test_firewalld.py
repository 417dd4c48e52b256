"""Hosts on which the real firewalld runs, with its own system bus, inside the host's namespaces."""

from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from lab import is_cut_off, source_seen, spec_of
from support.machine import need, wait_for

NETWORKS = {
    "web": {"cidr": "192.168.3.0/24", "slots": 8},
    "db": {"cidr": "192.168.4.0/24", "slots": 8, "vni": 4},
}


def start_firewalld(host):
    host.sh("mkdir /run/dbus; dbus-daemon --system --fork")
    host.daemon("firewalld --nofork --nopid", "/run/firewalld.log")
    wait_for("firewalld", lambda: host.run("firewall-cmd", "--state", status=None).returncode == 0)


def settings(host):
    return host.sh("firewall-cmd --list-all-zones; firewall-cmd --permanent --list-all-zones")


@pytest.fixture(scope="module")
def site(labs):
    """firewalld runs on the first agent, whose uplink is in a zone other than the default one."""
    need("firewalld", "dbus-daemon")
    with labs() as lab:
        host, other = lab.agents(2)
        start_firewalld(host)
        host.sh("firewall-cmd --zone=work --add-interface=eth0")
        host.sh("firewall-cmd --permanent --zone=work --add-interface=eth0")
        before = settings(host)
        spec = spec_of([host, other], networks=NETWORKS, firewall={"cut_off": True})
        with ThreadPoolExecutor() as threads:
            first, _ = threads.map(lambda each: each.deploy(spec), lab.hosts)
        yield SimpleNamespace(
            lab=lab,
            host=host,
            spec=spec,
            before=before,
            first=first,
            web=[host.container("web", ports={8080: 80}), other.container("web")],
            db=host.container("db"),
        )


def assert_works(site):
    near, far = site.web
    assert source_seen(near, site.lab.outside) == site.host.address
    assert (source_seen(near, far), source_seen(far, near)) == (near.address, far.address)
    assert is_cut_off(site.db, near)
    assert is_cut_off(site.lab.outside, site.host)


def test_containers_reach_out_and_each_other_and_the_host_stays_shut(site):
    assert "mended: firewalld's settings" in site.first.stdout
    assert "warning[nomad-firewalld-flush]" in site.first.stderr
    assert_works(site)
    assert source_seen(site.lab.outside, site.web[0], port=80, via=(site.host.address, 8080))
    site.host.nomad("check")


def test_firewalld_keeps_the_settings_over_a_reload(site):
    site.host.sh("firewall-cmd --reload")
    assert source_seen(*reversed(site.web)) == site.web[1].address
    assert "firewalld" not in site.host.nomad("up").stdout
    assert_works(site)


def test_a_member_that_has_left_is_shut_out_and_down_takes_all_back(site):
    host = site.host
    site.web[0].remove()
    site.db.remove()
    hosts = site.spec["hosts"] | {"nomad02": {"address": "10.90.0.99", "slot": 1}}
    host.deploy(site.spec | {"hosts": hosts, "networks": {"web": NETWORKS["web"]}})
    now = settings(host)
    assert ("10.90.0.99" in now, "10.90.0.12" in now, "br4" in now) == (True, False, False)
    host.nomad("down")
    assert settings(host) == site.before


def test_without_a_provider_only_the_plugin_talks_to_firewalld(site):
    site.host.deploy(site.spec | {"firewall": {"provider": "none"}})
    assert settings(site.host) == site.before
    site.lab.outside.sh(f"ip route add 192.168.3.0/24 via {site.host.address}")
    container = site.host.container("web")
    assert source_seen(container, site.lab.outside) == container.address
