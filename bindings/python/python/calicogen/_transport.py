"""Carries a request to the extension: in this process where that is safe, and else in a child.

Python cannot interrupt a call into the extension. So whatever may wait or take long runs in a
child, which Ctrl-C ends.
"""

from __future__ import annotations

import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Container
from contextlib import suppress

from calicogen import _native
from calicogen._protocol import Error

# These operations wait for nothing, and their work grows with the size of the request, unless it
# has one of the fields that name a cluster or a download.
_OFFLINE = (
    *("render", "to_yaml", "to_json", "files", "section", "validate", "images", "import"),
    *("schema", "explain", "version", "can_reach"),
)
_ONLINE_FIELDS = ("kubeconfig", "context", "crds")
_LARGEST_IN_PROCESS = 1 << 20
# The child finds this copy of the package, however its parent did.
_SERVE = """
import sys
sys.path.append(sys.argv[1])
from calicogen._transport import serve
serve(int(sys.argv[2]))
"""
_SITE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))

# The process id for each call that is inside the extension.
_callers: list[int] = []


def call(op: str, request: str, fields: Container[str]) -> str:
    """The answer to a request, which has these fields."""
    is_offline = op in _OFFLINE and not any(name in fields for name in _ONLINE_FIELDS)
    is_brief = is_offline and len(request) <= _LARGEST_IN_PROCESS
    # A fork copies the locks that another thread's call holds, and nothing ever releases them.
    pid = os.getpid()
    was_forked_during_a_call = any(caller != pid for caller in _callers.copy())
    # In a program that embeds Python, `sys.executable` is that program.
    has_python = "python" in os.path.basename(sys.executable or "")
    if has_python and (was_forked_during_a_call or not is_brief):
        return _call_in_child(request)
    _callers.append(pid)
    try:
        return _native.call(request)
    finally:
        _callers.remove(pid)


def _call_in_child(request: str) -> str:
    """Standard input stays the caller's, since a kubeconfig's exec plugin may prompt there."""
    ours, theirs = socket.socketpair()
    with ours, theirs, ours.makefile("rb") as answers:
        ours.settimeout(None)
        command = [sys.executable, "-I", "-S", "-c", _SERVE, _SITE, str(theirs.fileno())]
        try:
            child = subprocess.Popen(command, pass_fds=[theirs.fileno()])
        except OSError as error:
            raise Error(f"cannot start {sys.executable}: {error.strerror}") from None
        answer = b""
        try:
            theirs.close()
            # A child that ended early is reported below.
            with suppress(ConnectionError):
                ours.sendall(request.encode() + b"\n")
                answer = answers.readline()
        finally:
            child.kill()
            child.wait()
    if not answer.endswith(b"\n"):
        raise Error(f"calicogen ended with status {child.returncode} before it answered")
    return answer.decode()


def serve(descriptor: int) -> None:
    """In the child: answer the one request that comes on this socket."""
    # Ctrl-C reaches the whole process group, and the caller decides what it means.
    signal.signal(signal.SIGINT, lambda *_: None)
    parent = socket.socket(fileno=descriptor)
    parent.set_inheritable(False)
    parent.setblocking(True)
    request = parent.makefile("rb").readline().decode()

    def end_with_the_parent() -> None:
        with suppress(OSError):
            parent.recv(1)
        os._exit(1)

    threading.Thread(target=end_with_the_parent, daemon=True).start()
    parent.sendall(_native.call(request).encode() + b"\n")
