"""The Puppet class and the Ansible role, each on a site of its own, from the examples in docs/nomad.md."""

import json
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

from lab import source_seen, spec_of
from support.ansible import Controller
from support.machine import ROOT, need
from support.manual import example
from support.puppet import LIKE_PUPPET_8, install_module

PAGE = "docs/nomad.md"
PASSWORD = "hunter2"
# Without the tests' own programs, among which is Nomad.
PATH = "/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
MANAGED = ["/etc/calicogen", "/etc/nomad.d", "/etc/keepalived", "/etc/systemd/system", "/opt/cni"]


class Puppet:
    def __init__(self, dist, folder):
        need("puppet")
        self.modules = install_module(dist.puppet_module, folder)
        (self.modules / "profile/files").mkdir(parents=True)
        self.spec = self.modules / "profile/files/nomad.yml"

    def apply(self, host, *, dry_run=False, fails=False):
        host.write("/etc/facter/facter.conf", (ROOT / "puppet/spec/facter.conf").read_text())
        host.write("/run/site.pp", example(PAGE, "puppet", "calicogen::nomad"))
        flags = ["--detailed-exitcodes", "--show_diff", "--color=false", *LIKE_PUPPET_8]
        flags += ["--noop"] if dry_run else []
        done = host.run(
            *("puppet", "apply", "--modulepath", self.modules, *flags, "/run/site.pp"),
            env={"PATH": PATH, "CALICOGEN_BIN": None},
            status=None,
        )
        log = done.stdout + done.stderr
        assert (done.returncode not in (0, 2)) == fails, log
        return SimpleNamespace(log=log, changed=done.returncode == 2 or "(noop)" in log)


class Ansible:
    def __init__(self, dist, folder):
        self.controller = Controller(dist, folder)
        self.spec = folder / "nomad.yml"
        self.playbook = folder / "site.yml"
        self.playbook.write_text(example(PAGE, "yaml", "roles:"))

    def apply(self, host, *, dry_run=False, fails=False):
        local = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}
        host.write("/run/hosts.json", json.dumps({"nomad": {"hosts": {host.name: local}}}))
        environment = self.controller.env | {
            "PATH": PATH,
            "ANSIBLE_GATHERING": "explicit",
            "ANSIBLE_CALLBACKS_ENABLED": None,
            "ANSIBLE_REMOTE_TMP": "/var/tmp/ansible",
        }
        flags = [
            "--inventory",
            "/run/hosts.json",
            "--diff",
            "-v",
            *(["--check"] if dry_run else []),
        ]
        command = (shutil.which("ansible-playbook"), *flags, self.playbook)
        done = host.run(*command, env=environment, status=2 if fails else 0)
        return SimpleNamespace(
            log=done.stdout + done.stderr, changed="changed=0" not in done.stdout
        )


def files(host):
    """Each managed file's owner, mode and digest."""
    listing = f"find {' '.join(MANAGED)} -type f -printf '%U:%G %m ' -exec sha256sum {{}} \\; || :"
    return {line.split()[-1]: line for line in host.sh(listing).splitlines()}


def systemctl_log(host):
    """What was asked of systemd since the last call."""
    return sorted(host.sh("cat /run/units/log; : > /run/units/log").splitlines())


def bare_host(lab, name, number):
    host = lab.host(name, number, installed=False)
    host.sh(f"install {Path(__file__).with_name('systemctl')} /usr/bin/; mkdir -p /run/units")
    return host


def set_up(door, lab, light_release):
    """An agent and an ingress host through the door, and a second agent through the CLI."""
    agent, ingress = bare_host(lab, "nomad01", 11), bare_host(lab, "ingress01", 21)
    other = lab.host("nomad02", 12)
    plugins = {
        "base_url": light_release.folder,
        "sha256": {light_release.arch: light_release.sha256},
    }
    spec = spec_of([agent, other], [ingress], plugins=plugins, attachment="bridge")
    spec["ingress"]["password"] = PASSWORD
    door.spec.write_text(json.dumps(spec))
    other.deploy(spec)
    agent.write("/run/units/nomad.active", "")

    before = files(agent), set(agent.links())
    dry_run = door.apply(agent, dry_run=True)
    untouched = (files(agent), set(agent.links())) == before
    first = [door.apply(host) for host in (agent, ingress)]
    return SimpleNamespace(
        door=door,
        agent=agent,
        ingress=ingress,
        other=other,
        spec=spec,
        dry_run=dry_run,
        untouched=untouched,
        first=first,
    )


@pytest.fixture(scope="module")
def sites(labs, dist, light_release, tmp_path_factory):
    doors = {
        kind.__name__: kind(dist, tmp_path_factory.mktemp("door")) for kind in (Puppet, Ansible)
    }
    with ExitStack() as stack, ThreadPoolExecutor() as threads:
        started = {
            name: threads.submit(set_up, door, stack.enter_context(labs()), light_release)
            for name, door in doors.items()
        }
        yield {name: future.result() for name, future in started.items()}


@pytest.fixture(params=["Puppet", "Ansible"])
def site(sites, request):
    return sites[request.param]


def test_the_class_and_the_role_write_the_same_files(sites):
    puppet, ansible = sites["Puppet"], sites["Ansible"]
    assert files(puppet.agent) == files(ansible.agent)
    assert files(puppet.ingress) == files(ansible.ingress)
    assert {"/opt/cni/config/web.conflist", "/opt/cni/bin/bridge"} <= files(puppet.agent).keys()
    assert files(puppet.ingress)["/etc/keepalived/keepalived.conf"].startswith("0:0 600 ")


def test_a_dry_run_reports_changes_and_makes_none(site):
    assert site.dry_run.changed
    assert site.untouched


def test_the_first_run_gives_a_working_host_and_hides_the_password(site):
    assert all(run.changed and PASSWORD not in run.log for run in site.first)
    containers = [host.container("web") for host in (site.agent, site.other)]
    assert source_seen(*containers) == containers[0].address
    site.agent.nomad("up", "--dry-run")
    units = ["daemon-reload", "enable calicogen-nomad", "enable calicogen-nomad.timer"]
    timer = "start calicogen-nomad.timer"
    assert systemctl_log(site.agent) == [*units, "reload nomad", timer]
    assert systemctl_log(site.ingress) == [*units, "enable keepalived", timer, "start keepalived"]


def test_a_second_run_changes_nothing(site):
    with ThreadPoolExecutor() as threads:
        for again in threads.map(site.door.apply, [site.agent, site.ingress]):
            assert not again.changed, again.log


def on_both(sites, story):
    with ThreadPoolExecutor() as threads:
        list(threads.map(story, sites.values()))


def test_a_slot_move_under_a_container_is_refused_before_any_file_is_written(sites):
    def story(site):
        site.agent.container("web")
        before = files(site.agent)
        hosts = site.spec["hosts"] | {"nomad01": {"address": site.agent.address, "slot": 5}}
        site.door.spec.write_text(json.dumps(site.spec | {"hosts": hosts}))
        assert "the host cannot move" in site.door.apply(site.agent, fails=True).log
        assert files(site.agent) == before

    on_both(sites, story)


def test_no_reload_is_lost_when_up_fails(sites):
    def story(site):
        systemctl_log(site.ingress)
        ingress = site.spec["ingress"] | {"router_id": 9}
        changed = site.spec | {"ingress": ingress, "repair_interval": "30s"}
        site.door.spec.write_text(json.dumps(changed))
        site.ingress.sh("ip address flush dev eth0")
        assert "no device here has" in site.door.apply(site.ingress, fails=True).log
        site.ingress.sh(f"ip address add {site.ingress.address}/24 dev eth0")
        site.door.apply(site.ingress)
        assert systemctl_log(site.ingress) == ["daemon-reload", "reload keepalived"]

    on_both(sites, story)


def test_the_oldest_layout_is_refused_before_any_file_is_written(site):
    site.other.sh("umount /usr/local/bin/calicogen; rm -r /usr/local/bin/calicogen /opt/cni")
    site.other.sh("ip link add vxbr5199537 type bridge")
    assert "drain the host" in site.door.apply(site.other, fails=True).log
    assert not site.other.file("/opt/cni").exists()
