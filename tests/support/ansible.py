"""Real ansible-playbook with the packaged collection, and a target for it to reach over SSH."""

import json
import re
import shlex
import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support.machine import ROOT, need, run
from support.overlay import Overlay
from support.packages import Dist

SUCCEEDED, FAILED = 0, 2
# sshd wants an empty folder under /var, which the machine need not have.
_START_SSHD = 'mount -t tmpfs none /var && mkdir /var/empty && exec "$0" -i -f "$1/sshd_config"'


def role(**variables: object) -> list[dict[str, object]]:
    """The tasks of a play that runs the role `install`, whose variables are given without prefix."""
    prefixed = {f"calicogen_{name}": value for name, value in variables.items()}
    return [{"import_role": {"name": "calicogen.calico.install"}, "vars": prefixed}]


@dataclass(frozen=True)
class Run:
    """What a playbook printed, and the result of each task by its name."""

    log: str
    tasks: dict[str, Any]

    def __getitem__(self, name: str) -> Any:
        return self.tasks[name]

    @property
    def changed(self) -> int:
        """The `changed=` of the recap, over all hosts."""
        counts = re.findall(r" ok=\d+ +changed=(\d+)", self.log)
        assert counts, self.log
        return sum(map(int, counts))


class Controller:
    """The collection installed in `folder`, outside the checkout. `wheel` adds the Python package."""

    def __init__(self, dist: Dist, folder: Path, wheel: bool = False) -> None:
        need("ansible-playbook")
        self.folder = folder
        self.collection = folder / "collections/ansible_collections/calicogen/calico"
        self.env: dict[str, object] = {
            "ANSIBLE_HOME": folder / "home",
            "ANSIBLE_COLLECTIONS_PATH": folder / "collections",
            "ANSIBLE_REMOTE_TMP": folder / "remote",
            "ANSIBLE_PIPELINING": "true",
            "ANSIBLE_NOCOLOR": "true",
            "ANSIBLE_CALLBACK_PLUGINS": ROOT / "tests/ansible/callback",
            "ANSIBLE_CALLBACKS_ENABLED": "record",
            # Ansible imports a part of cryptography that warns about itself.
            "PYTHONWARNINGS": "ignore:DSA is deprecated",
            "CALICOGEN_BIN": None,
            "PYTHONPATH": dist.install_wheel(folder / "python") if wheel else None,
        }
        self.run("ansible-galaxy", "collection", "install", "--offline", dist.collection)

    def run(self, *command: object, **options: Any) -> str:
        """Run one of Ansible's commands. Returns all that it printed."""
        __tracebackhide__ = True
        env = self.env | options.pop("env", {})
        done = run(*command, env=env, **{"cwd": self.folder, **options})
        return done.stdout + done.stderr

    def play(
        self,
        tasks: Sequence[Mapping[str, object]],
        *flags: object,
        variables: Mapping[str, object] | None = None,
        **options: Any,
    ) -> Run:
        """Run tasks in one play. The flags and options are those of `playbook`."""
        __tracebackhide__ = True
        play = {"hosts": "all", "gather_facts": False, "vars": variables or {}, "tasks": tasks}
        return self.playbook(json.dumps([play], indent=2), *flags, **options)

    def playbook(
        self,
        text: str,
        *flags: object,
        hosts: Mapping[str, Mapping[str, object]] | None = None,
        behind: Overlay | None = None,
        **options: Any,
    ) -> Run:
        """Run a playbook on `hosts` (their variables by name), by default on this machine.

        With `behind`, Ansible itself runs behind that overlay. The options are those of
        `machine.run`, so it must succeed unless `status` says otherwise.
        """
        __tracebackhide__ = True
        group = {
            "hosts": hosts or {"localhost": {"ansible_connection": "local"}},
            "vars": {"ansible_python_interpreter": sys.executable},
        }
        (self.folder / "hosts.json").write_text(json.dumps({"all": group}))
        (self.folder / "play.yml").write_text(text)
        record = self.folder / "record.json"
        record.write_text("{}")
        command = ("ansible-playbook", "--inventory", self.folder / "hosts.json", *flags)
        env = {"RECORD_FILE": record, **options.pop("env", {})}
        prefix = behind.prefix if behind else []
        log = self.run(*prefix, *command, self.folder / "play.yml", env=env, **options)
        return Run(log, json.loads(record.read_bytes()))

    def write_manifests(self, folder: Path, dest: str, *flags: object, **options: Any) -> str:
        """Run the role `install` in `folder`, from its first task that needs no cluster.

        `flags` name the inventory, whose hosts are all this machine. Returns the log.
        """
        __tracebackhide__ = True
        variables = {
            "ansible_connection": "local",
            "ansible_python_interpreter": sys.executable,
            "calicogen_calicoctl": False,
            "calicogen_custom_resources_path": dest,
        }
        play = {"hosts": "all", "gather_facts": False, "roles": ["calicogen.calico.install"]}
        (folder / "site.yml").write_text(json.dumps([play | {"vars": variables}]))
        command = ("ansible-playbook", "--start-at-task", "Keep a copy of the manifests", *flags)
        env = {"ANSIBLE_CALLBACKS_ENABLED": None}
        return self.run(*command, "site.yml", cwd=folder, env=env, **options)


class SshTarget(Overlay):
    """A host with no calicogen: a real sshd behind an overlay, spoken to through a pipe."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        need("sshd", "ssh", "ssh-keygen")
        self.folder = folder
        key = folder / "key"
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
        self.write("/etc/passwd", f"root:x:0:0::{folder}:/bin/sh\nsshd:x:74:74::/:/bin/false\n")
        self.write("/etc/shadow", "root:*:::::::\n")
        (folder / "sshd_config").write_text(
            f"HostKey {key}\nAuthorizedKeysFile {key}.pub\nStrictModes no\nUseDNS no\n"
            f"Subsystem sftp internal-sftp\nSetEnv PATH=/usr/local/bin:/usr/bin:/bin\n"
        )
        sshd = [*self.prefix, "sh", "-c", _START_SSHD, str(shutil.which("sshd")), str(folder)]
        (folder / "sshd").write_text(f"exec {shlex.join(sshd)}\n")
        (folder / "ssh_config").write_text(
            f"ProxyCommand sh {folder}/sshd\nUser root\nIdentityFile {key}\nIdentitiesOnly yes\n"
            f"UserKnownHostsFile {folder}/known_hosts\nStrictHostKeyChecking accept-new\n"
            f"ControlMaster auto\nControlPersist 600\nControlPath {folder}/s\n"
        )
        settings = {"ansible_ssh_args": f"-F {folder}/ssh_config", "ansible_ssh_timeout": 120}
        self.hosts = {"target": settings}

    def close(self) -> None:
        """End the connection, and sshd with it."""
        run("ssh", "-F", self.folder / "ssh_config", "-O", "exit", "target", status=None)
