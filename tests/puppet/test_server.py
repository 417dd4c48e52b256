"""A real agent against a real Puppet Server, whose JRuby renders through the module's binary."""

import json
from dataclasses import dataclass
from pathlib import Path

import pytest

from puppet_site import mode
from support.installed import OPERATOR, installation, operator_image
from support.machine import TOOLS, need, run
from support.puppet import FAILED_TO_COMPILE, NODE_NAME, UNCHANGED, data, declare
from support.snapshot import versions
from support.standin import StandIn

INVENTORY = {"installation": {"annotations": {"site": "Zürich"}}, "api_server": True}


@dataclass
class Server:
    site: Path
    agent_confdir: Path


@pytest.fixture(scope="module")
def server(modules, tmp_path_factory):
    need("java", "puppetserver")
    folder = tmp_path_factory.mktemp("puppetserver")
    env = {"PUPPETSERVER_TIMEOUT": 900, "CALICOGEN_BIN": None}
    started = run(TOOLS / "puppetserver", "up", folder, modules, env=env, timeout=1000)
    yield Server(folder / "site.pp", Path(started.stdout.strip()))
    run(TOOLS / "puppetserver", "down", folder)


def test_renders_on_the_server_and_on_the_agent(server, node, calicogen):
    secret = "{api_server => {labels => {key => Sensitive('hunter2')}}}"
    server.site.write_text(f"""
        file {{ '/etc/engine': content => inline_template('<%= RUBY_ENGINE %>') }}
        file {{ '/etc/server.yaml': content => calicogen::to_yaml({data(INVENTORY)}) }}
        file {{ '/etc/agent.yaml': content => Deferred('calicogen::to_yaml', [{data(INVENTORY)}]) }}
        file {{ '/etc/secret.yaml': content => calicogen::to_yaml({secret}) }}
    """)
    node.write("/etc/secret.yaml", "old\n")
    log = node.agent(server.agent_confdir)

    expected = calicogen("render", "-", stdin=json.dumps(INVENTORY)).stdout
    assert node.path("/etc/engine").read_text() == "jruby"
    assert node.path("/etc/server.yaml").read_text() == expected
    assert node.path("/etc/agent.yaml").read_text() == expected
    assert "hunter2" in node.path("/etc/secret.yaml").read_text()
    assert "hunter2" not in log


def test_an_error_reaches_the_agent_with_its_key_and_place(server, node):
    pool = {"cidr": "10.244.0.0/16", "block_size": 999}
    server.site.write_text(
        f"\ncalicogen::installation({data({'calico_network': {'ip_pools': [pool]}})})"
    )
    log = node.agent(server.agent_confdir, status=FAILED_TO_COMPILE)
    assert "installation.calico_network.ip_pools[0].block_size" in log
    assert "site.pp, line: 2" in log


def test_a_faulty_fragment_reaches_the_agent_with_its_own_place(server, node):
    fragment = declare("calicogen::fragment", "a", inventory={"tiers": {"a": {"oder": 1}}})
    server.site.write_text(f"include calicogen::install\n{fragment}")
    log = node.agent(server.agent_confdir, status=FAILED_TO_COMPILE)
    assert "site.pp:2:1: tiers.a.oder" in log


def test_an_agent_with_nothing_installed_installs_calico(
    server, controller, cluster, releases, upstream
):
    settings = {"operator": True, "mtu": 1440, "installation_registry": "mirror.example/"}
    server.site.write_text(declare("class", "calicogen::install", source=releases.url, **settings))
    cluster.add_node(NODE_NAME)

    with StandIn(cluster, upstream).running() as operator:
        assert "would create" in controller.agent(server.agent_confdir, "--noop", status=UNCHANGED)
        controller.agent(server.agent_confdir)
        operator.settle()
        assert operator_image(cluster) == "mirror.example/tigera/operator:v1.36.5"
        assert installation(cluster)["spec"]["calicoNetwork"]["mtu"] == 1440
        assert mode(controller, "/usr/local/bin/calicogen") == 0o755
        assert mode(controller, "/etc/kubernetes/calico-custom-resources.yaml") == 0o600

        kinds = [(OPERATOR, "Installation"), (OPERATOR, "APIServer")]
        before = versions(cluster, *kinds)
        controller.agent(server.agent_confdir, status=UNCHANGED)
        assert versions(cluster, *kinds) == before
