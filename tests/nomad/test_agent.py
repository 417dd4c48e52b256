"""The real Nomad and systemd read what is rendered."""

import json
import sys

import pytest

from lab import PATIENCE, spec_of
from support.machine import need, wait_for

AGENT = """
bind_addr            = "127.0.0.1"
disable_update_check = true
consul {
  auto_advertise   = false
  server_auto_join = false
  client_auto_join = false
}
client {
  cpu_total_compute = 1000
  options = {
    "driver.allowlist"     = "raw_exec"
    "fingerprint.denylist" = "env_aws,env_gce,env_azure,env_digitalocean,consul,vault"
  }
}
"""

JOB = """
job "hello" {
  group "hello" {
    network {
      mode = "cni/web"
    }
    task "serve" {
      driver = "raw_exec"
      config {
        command = "%s"
        args    = ["-c", "import socket; s = socket.create_server(('', 80))\\nwhile 1: s.accept()[0].send(b'hello')"]
      }
      resources {
        cpu    = 20
        memory = 32
      }
    }
  }
}
"""


def test_nomad_lists_the_network_and_runs_a_job_that_another_host_reaches(lab, release):
    need("nomad")
    host, other = lab.agents(2)
    spec = spec_of([host, other], plugins={"base_url": release.folder})
    spec["hosts"][host.name]["public"] = ["10.90.0.11/24"]
    for agent in (host, other):
        agent.deploy(spec)
    host.nomad("plugins", "-", stdin=json.dumps(spec))
    host.write("/etc/nomad.d/agent.hcl", AGENT)
    host.daemon("TMPDIR=/var/tmp nomad agent -dev -config /etc/nomad.d", "/run/nomad.log")
    log = host.file("/run/nomad.log")
    environment = {"NOMAD_ADDR": "http://127.0.0.1:4646"}

    def ready_node():
        assert "Error starting agent" not in log.read_text(), log.read_text()
        asked = host.run("nomad", "node", "status", "-self", "-json", status=None, env=environment)
        node = json.loads(asked.stdout) if asked.returncode == 0 else {}
        return node.get("Status") == "ready" and node

    node = wait_for("the Nomad agent", ready_node)
    assert "cni/web" in [network["Mode"] for network in node["NodeResources"]["Networks"]]
    whole = host.run(
        "nomad", "operator", "api", "-X", "GET", f"/v1/node/{node['ID']}", env=environment
    )
    devices = json.loads(whole.stdout)["NodeResources"]["NodeNetworks"]
    addresses = [address for device in devices for address in device["Addresses"] or []]
    aliases = {address["Alias"]: address["Address"] for address in addresses}
    assert (aliases["web"], aliases["public_v4"]) == ("192.168.3.2", "10.90.0.11")

    host.run("nomad", "job", "run", "-detach", "-", stdin=JOB % sys.executable, env=environment)
    client = other.container("web")

    def greeting():
        assert "not restarting task" not in log.read_text(), log.read_text()
        with client.socket() as probe:
            probe.settimeout(1)
            if probe.connect_ex(("192.168.3.3", 80)) != 0:
                return None
            probe.settimeout(PATIENCE)
            return probe.recv(5)

    assert wait_for("the job to answer", greeting) == b"hello"


@pytest.mark.parametrize("interval", [None, "500 msec", "2 weeks", "45"])
def test_systemd_accepts_the_units(lab, interval):
    need("systemd-analyze")
    host = lab.host("nomad01", 11)
    host.deploy(spec_of([host], repair_interval=interval))
    units = [f"/etc/systemd/system/calicogen-nomad.{kind}" for kind in ("service", "timer")]
    verified = host.run("systemd-analyze", "verify", "--man=no", "--recursive-errors=no", *units)
    assert "calicogen" not in verified.stderr


def test_the_services_command_brings_the_host_up(lab):
    host = lab.host("nomad01", 11)
    host.deploy(spec_of([host]))
    host.nomad("down")
    unit = host.file("/etc/systemd/system/calicogen-nomad.service").read_text()
    settings = dict(line.split("=", 1) for line in unit.splitlines() if "=" in line)
    host.run("env", "-i", *settings["ExecStart"].split())
    host.nomad("check")
    assert "ExecStop" not in settings
