"""The packages that `cargo xtask dist` wrote."""

import platform
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.machine import run


@dataclass(frozen=True)
class Dist:
    """A folder of packages. Asking for one that was not built skips the test."""

    path: Path

    def find(self, pattern: str) -> Path:
        """The one entry that matches a glob pattern."""
        found = list(self.path.glob(pattern))
        if not found:
            pytest.skip(f"no {pattern} in {self.path}: run `cargo xtask dist`")
        assert len(found) == 1, found
        return found[0]

    @property
    def binary(self) -> Path:
        """The command."""
        return self.find("calicogen")

    @property
    def wheel(self) -> Path:
        """The Python package for this machine."""
        return self.find(f"calicogen-*_{platform.machine()}.whl")

    @property
    def gem(self) -> Path:
        """The Ruby package for this machine."""
        return self.find(f"calicogen-*-{platform.machine()}-*.gem")

    @property
    def source(self) -> Path:
        """The tarball of the Rust workspace."""
        return self.find("calicogen-*-source.tar.gz")

    @property
    def puppet_module(self) -> Path:
        """The Puppet module's tarball."""
        return self.find("calicogen-calicogen-*.tar.gz")

    @property
    def collection(self) -> Path:
        """The Ansible collection's tarball."""
        return self.find("calicogen-calico-*.tar.gz")

    def install_wheel(self, folder: Path) -> Path:
        """Install the wheel in a folder for PYTHONPATH, and return that folder."""
        install = ("install", "--no-index", "--disable-pip-version-check", "--target", folder)
        run(sys.executable, "-m", "pip", *install, self.wheel)
        return folder
