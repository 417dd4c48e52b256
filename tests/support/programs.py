"""Where Calico's real programs are: the operator that tests/setup builds, and those of the lab."""

import os
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

from support.machine import CACHE, run


@dataclass(frozen=True)
class Operator:
    """A build of the Tigera operator."""

    path: Path
    tag: str
    """The tag of its image, such as `v1.36.5`."""
    calico: str
    """The version of Calico that it installs, such as `3.29.2`."""

    @property
    def release(self) -> str:
        """Calico's release, such as `3.29`."""
        return self.calico.rsplit(".", 1)[0]


@cache
def operators() -> list[Operator]:
    """Every operator at hand, oldest first."""
    given = filter(None, os.environ.get("CALICOGEN_LAB_OPERATORS", "").split(os.pathsep))
    found = map(_identify, [*CACHE.glob("operator/operator"), *map(Path, given)])
    return sorted(found, key=lambda operator: [int(part) for part in operator.calico.split(".")])


def operator_of(release: str) -> Operator:
    """The newest operator of one of Calico's releases. Without one the test is skipped."""
    for operator in reversed(operators()):
        if operator.release == release:
            return operator
    pytest.skip(f"there is no operator for Calico {release}: see docs/development.md")


def given_calico() -> Path | None:
    """Calico's combined binary, which has calicoctl, the API server and the webhooks."""
    path = os.environ.get("CALICOGEN_LAB_CALICO")
    return Path(path).resolve() if path else None


def _identify(path: Path) -> Operator:
    # The API server names a field manager after the client's file.
    assert path.name == "operator", f"{path} must be called `operator`"
    said = run("unshare", "--user", "--net", path, "-version").stdout
    found = re.search(r"Operator: (v[\d.]+)\nCalico: v([\d.]+)\n", said)
    assert found, f"{path} is not a build of a tagged release: {said}"
    return Operator(path.resolve(), *found.groups())
