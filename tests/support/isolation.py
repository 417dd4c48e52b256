"""A network namespace for the whole test process, in which Calico's real programs have no way out."""

import os
import socket
from functools import cache

from support.machine import need_root, run
from support.netns import unshare

# Kubernetes refuses loopback addresses as endpoints, so `lo` gets this documentation address too.
POD_ADDRESS = "192.0.2.10"


@cache
def isolate() -> None:
    """Move this thread, and every thread and process that it starts, into an empty network."""
    if os.geteuid() != 0:
        return
    unshare()
    run("ip", "link", "set", "lo", "up")
    run("ip", "address", "add", f"{POD_ADDRESS}/32", "dev", "lo")


def need_isolation() -> None:
    """Go no further unless the suite called `isolate` before it started any server."""
    need_root()
    assert isolate.cache_info().currsize, "this suite's conftest.py must call isolate()"


def free_port() -> int:
    """A TCP port that nothing listens on."""
    with socket.socket() as probe:
        probe.bind((POD_ADDRESS, 0))
        return int(probe.getsockname()[1])


def is_listening(port: int) -> bool:
    """Whether a pod accepts connections on this port."""
    with socket.socket() as probe:
        return probe.connect_ex((POD_ADDRESS, port)) == 0
