"""A machine for Puppet to manage, which is this one behind a private view of its files."""

import json
import platform
import subprocess
from pathlib import Path
from typing import Any

import pytest

from support.machine import CACHE, ROOT, need, run
from support.overlay import Overlay

NODE_NAME = "node.test"
PUPPET_8 = CACHE / "puppet8"
UNCHANGED, FAILED_TO_COMPILE, CHANGED, FAILED, CHANGED_AND_FAILED = 0, 1, 2, 4, 6
# Puppet 7, told to behave as Puppet 8 does by default.
LIKE_PUPPET_8 = (
    "--strict=error",
    "--strict_variables",
    "--no-include_legacy_facts",
    "--no-preprocess_deferred",
)

_FACTS = f"""\
--- !ruby/object:Puppet::Node::Facts
name: {NODE_NAME}
values:
  kernel: Linux
  networking: {{fqdn: {NODE_NAME}, hostname: node}}
  os: {{family: Debian, name: Debian, hardware: %s, release: {{major: "12"}}}}
"""


def data(value: object) -> str:
    """A JSON value as Puppet source."""
    if isinstance(value, dict):
        pairs = (f"{data(key)} => {data(item)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(data, value))}]"
    if isinstance(value, str | Path):
        return "'{}'".format(str(value).replace("\\", "\\\\").replace("'", "\\'"))
    return "undef" if value is None else json.dumps(value)


def declare(kind: str, title: str, **parameters: object) -> str:
    """A resource declaration, or with the kind `class` a class's."""
    return f"{kind} {{ {data(title)}: * => {data(parameters)} }}\n"


def install_module(tarball: Path, folder: Path) -> Path:
    """Install the packaged module as a user would, and return the module path."""
    modules = folder / "modules"
    install = ("module", "install", "--ignore-dependencies", "--target-dir", modules, tarball)
    node = Node(folder / "installer", modules)
    node.run("unshare", "--net", "puppet", *install, "--confdir", node.confdir)
    return modules


class Node(Overlay):
    """What its commands write to /etc, /usr/local and /opt lands under `root`, and stays there.

    Its facts are fixed and Facter's cloud probes are blocked, so nothing leaves the machine.
    """

    def __init__(self, folder: Path, modules: Path, puppet: int = 7, hardware: str = "") -> None:
        need("puppet")
        if puppet == 8 and not PUPPET_8.is_dir():
            pytest.skip("Puppet 8 is not installed: tests/run installs it")
        super().__init__(folder, PUPPET_8 if puppet == 8 else None)
        self.puppet = puppet
        self.folder = folder
        self.modules = modules
        self.confdir = folder / "puppet"
        self._data: dict[str, object] = {}
        self.write("/etc/facter/facter.conf", (ROOT / "puppet/spec/facter.conf").read_text())
        self._configure(hardware or platform.machine())

    def hiera(self, values: dict[str, object]) -> None:
        """Add to the data that `puppet apply` looks class parameters up in."""
        self._data |= values
        (self.confdir / "data").mkdir(exist_ok=True)
        (self.confdir / "data/common.yaml").write_text(json.dumps(self._data))
        (self.confdir / "hiera.yaml").write_text("version: 5\n")

    def run(self, *command: object, **options: Any) -> subprocess.CompletedProcess[str]:
        """Run a command on the node. The options are those of `machine.run`."""
        __tracebackhide__ = True
        env = {
            "XDG_CACHE_HOME": self.folder / "cache",
            "CALICOGEN_BIN": None,
            "CALICOGEN_BACKEND": None,
        }
        return run(*self.prefix, *command, env=env | options.pop("env", {}), **options)

    def apply(self, manifest: str, *flags: object, status: int = CHANGED, **options: Any) -> str:
        """`puppet apply`, which must end in this detailed exit code. Returns its log."""
        __tracebackhide__ = True
        site = self.folder / "site.pp"
        site.write_text(manifest)
        place = ("--confdir", self.confdir, "--modulepath", self.modules)
        return self._puppet("apply", *place, *flags, site, status=status, **options)

    def agent(self, confdir: Path, *flags: object, status: int = CHANGED) -> str:
        """One agent run, with the folder that tools/puppetserver made. Returns its log."""
        __tracebackhide__ = True
        return self._puppet("agent", "--test", "--confdir", confdir, *flags, status=status)

    def _puppet(self, *arguments: object, **options: Any) -> str:
        __tracebackhide__ = True
        done = self.run("puppet", *arguments, "--detailed-exitcodes", "--color=false", **options)
        return done.stdout + done.stderr

    def _configure(self, hardware: str) -> None:
        facts = self.confdir / "vardir/client_yaml/facts"
        facts.mkdir(parents=True)
        (facts / f"{NODE_NAME}.yaml").write_text(_FACTS % hardware)
        folders = ("codedir", "vardir", "ssldir", "logdir", "rundir", "publicdir")
        settings: dict[str, object] = {name: self.confdir / name for name in folders}
        settings |= {"certname": NODE_NAME, "facts_terminus": "yaml"}
        settings |= {"manage_internal_file_permissions": "false"}
        lines = [f"{name} = {value}" for name, value in settings.items()]
        (self.confdir / "puppet.conf").write_text("\n".join(["[main]", *lines, ""]))
