"""The role from a controller that cannot run calicogen, and from a collection that has no binary."""

import shutil

from steps import task
from support.ansible import FAILED, Controller, role
from support.cases import documents
from support.installed import installation
from support.standin import StandIn

COPY = "/etc/kubernetes/calico-custom-resources.yaml"
WRITE = task("write", "manifests", inventory={"api_server": True}, dest=COPY)
# Python reads this file as it starts. No target gets PYTHONPATH over SSH.
AS_A_MAC = (
    "import platform\nplatform.system, platform.machine = lambda: 'Darwin', lambda: 'arm64'\n"
)


def test_the_role_from_a_mac(ansible, bare_target, cluster, upstream, releases, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(AS_A_MAC)
    options = {"hosts": bare_target.hosts, "env": {"PYTHONPATH": tmp_path}}
    bare_target.write("/etc/kubernetes/admin.conf", cluster.kubeconfig.read_text())
    render = {"debug": {"msg": "{{ {'api_server': true} | calicogen.calico.render }}"}}
    refused = ansible.play([render], status=FAILED, **options)
    assert "(Darwin on arm64): install its wheel" in refused.log

    tasks = role(version="3.29.2", source=releases.url, mtu=1400, binary="/opt/calicogen")
    with StandIn(cluster, upstream).running() as operator:
        assert ansible.play(tasks, **options).changed
        operator.settle()
        assert ansible.play(tasks, **options).changed == 0

    for each in (installation(cluster), documents(bare_target.path(COPY).read_text())[0]):
        assert each["spec"]["calicoNetwork"]["mtu"] == 1400


def test_the_target_renders_when_the_controllers_binary_does_not_start(ansible, bare_target):
    ansible.play([WRITE], hosts=bare_target.hosts, env={"CALICOGEN_BIN": shutil.which("false")})
    assert documents(bare_target.path(COPY).read_text())[0]["kind"] == "APIServer"


def test_the_role_changes_nothing_without_a_binary(dist, bare_target, tmp_path):
    ansible = Controller(dist, tmp_path)
    shutil.rmtree(ansible.collection / "bin")
    ran = ansible.play(role(version="3.29.2"), hosts=bare_target.hosts, status=FAILED)
    assert "Install the built collection" in ran.log
    assert ran.changed == 0


def test_the_controllers_fault_is_named_when_the_target_cannot_help(dist, bare_target, tmp_path):
    ansible = Controller(dist, tmp_path)
    shutil.rmtree(ansible.collection / "bin")
    env = {"CALICOGEN_BIN": "/mistyped/calicogen"}
    ran = ansible.play([WRITE], hosts=bare_target.hosts, env=env, status=FAILED)
    assert "cannot run /mistyped/calicogen" in ran.log
