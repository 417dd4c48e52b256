"""calicogen on the controller: the wheel where it is installed, and else a binary."""

from __future__ import annotations

import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from types import ModuleType

from . import protocol

VERSION = "0.1.1"
_BINARIES = Path(__file__).parents[2] / "bin"
_PROCESSORS = {"x86_64": "amd64", "aarch64": "arm64"}
# `python -m calicogen` would not do: `become` loses PYTHONPATH and the user's own site-packages.
_RUN_WHEEL = """
import runpy, sys
sys.path.insert(0, sys.argv.pop(1))
runpy.run_module("calicogen", run_name="__main__")
"""


class CannotRun(protocol.Error):
    """A machine has no calicogen, or none that runs on it."""


def ask(op: str, fields: Mapping[str, object]) -> protocol.Answer:
    """Answer a request in this process, or in a child of it."""
    extension = _extension()
    call = extension.call if extension else _run_command
    return protocol.decode(call(protocol.encode(op, fields)))


def command() -> list[str]:
    """The command line that starts calicogen on the controller."""
    if extension := _extension():
        site = Path(str(extension.__file__)).parents[1]
        return [sys.executable, "-I", "-c", _RUN_WHEEL, str(site)]
    binary = (
        os.environ.get("CALICOGEN_BIN")
        or bundled_binary(platform.system(), platform.machine())
        or shutil.which("calicogen")
    )
    if not binary:
        raise CannotRun(
            f"this copy of the collection has no calicogen for the controller ({platform.system()} "
            f"on {platform.machine()}): install its wheel for {sys.executable}, or put the "
            "calicogen binary on PATH. The built collection has one for Linux"
        )
    return [binary]


def bundled_binary(system: str, machine: str) -> str | None:
    """The collection's own binary for a platform as `uname` names it, if it has one."""
    path = _BINARIES / f"{system.lower()}-{_PROCESSORS.get(machine, machine)}" / "calicogen"
    return str(path) if path.is_file() else None


def _extension() -> ModuleType | None:
    """The wheel's extension module, where that is the calicogen to use."""
    if os.environ.get("CALICOGEN_BIN"):
        return None
    try:
        return import_module("calicogen._native")
    except ImportError:
        return None


def _run_command(request: str) -> str:
    arguments = [*command(), "call"]
    try:
        done = subprocess.run(arguments, input=request, capture_output=True, encoding="utf-8")
    except OSError as error:
        raise CannotRun(f"cannot run {arguments[0]}: {error.strerror}") from None
    if done.returncode != 0:
        reason = done.stderr.strip()
        raise CannotRun(f"{arguments[0]} ended with status {done.returncode}: {reason}")
    return done.stdout
