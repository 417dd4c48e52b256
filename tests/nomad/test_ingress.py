"""The virtual IP under the real keepalived."""

from lab import connection, source_seen, spec_of
from support.machine import need, wait_for

KEEPALIVED = "keepalived --dont-fork --log-console --no-syslog --vrrp"


def test_the_vip_and_the_networks_move_between_ingress_hosts(lab):
    need("keepalived")
    agents = lab.agents(2)
    preferred, standby = ingress = [lab.host("ingress01", 21), lab.host("ingress02", 22)]
    spec = spec_of(agents, ingress)
    spec["ingress"] |= {"password": "hunter2", "vip6": "2001:db8::20/64"}
    for host in lab.hosts:
        host.deploy(spec)
    containers = [host.container("web") for host in agents]
    gateway = {"10.90.0.20", "2001:db8::20", "192.168.3.1"}

    def assert_routes(active, passive):
        wait_for(f"{active.name} to take over", lambda: gateway <= active.addresses())
        wait_for(f"{passive.name} to let go", lambda: set(passive.links()) == {"lo", "eth0"})
        wait_for("the mesh", lambda: agents[0].nomad("check", status=None).returncode == 0)
        assert not gateway & passive.addresses()
        assert source_seen(containers[0], lab.outside) == active.address
        active.nomad("check")
        passive.nomad("check")

    for host in ingress:
        # The rules must let VRRP and the tunnel into a host that takes nothing else.
        host.sh(
            "iptables -A INPUT -m conntrack --ctstate ESTABLISHED -j ACCEPT; iptables -P INPUT DROP"
        )
        host.sh("keepalived --config-test")
        host.daemon(KEEPALIVED, "/run/keepalived.log")
    assert preferred.file("/etc/keepalived/keepalived.conf").stat().st_mode & 0o777 == 0o600
    assert_routes(preferred, standby)

    with connection(*containers) as across:
        preferred.sh("kill $(cat /run/keepalived.pid)")
        assert_routes(standby, preferred)
        wait_for("keepalived to end", lambda: not preferred.file("/run/keepalived.pid").exists())
        preferred.daemon(KEEPALIVED, "/run/keepalived.log")
        assert_routes(preferred, standby)
        across.exchange()
