"""A network namespace that leads nowhere, to see whether a client goes through a proxy or directly."""

import base64
import select
import socket
import ssl
import subprocess
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from support.machine import need, need_root, run
from support.netns import entered, forward

NAME, IPV4, IPV6 = "api.site.test", "192.0.2.10", "2001:db8::10"
_VARIABLES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")
_SETUP = f"""
ip link set lo up
ip address add {IPV4}/32 dev lo
ip address add {IPV6}/128 dev lo nodad
mount --bind "$1" /etc/hosts
echo ready
read -r _ || :
"""


class Island:
    """Its ports all lead to servers on the test's loopback. `routes` has the way of each connection of the last `run`."""

    def __init__(self, folder: Path) -> None:
        need_root()
        need("unshare", "nsenter", "ip")
        hosts = folder / "hosts"
        hosts.write_text(f"127.0.0.1 localhost\n{IPV4} {NAME} other.test\n")
        command = ["unshare", "--net", "--mount", "sh", "-ec", _SETUP, "sh", str(hosts)]
        self._holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._holder.stdout
        assert self._holder.stdout.readline() == b"ready\n"
        self._listeners: dict[socket.socket, str | None] = {}
        self._backends: dict[int, int] = {}
        self._tls: dict[str | None, ssl.SSLContext] = {}
        self.routes: list[str] = []

    def server(self, url: str) -> int:
        """A port of the island that leads to the server at this URL on loopback."""
        port = self._listen(None)
        self._backends[port] = urlsplit(url).port or 0
        return port

    def proxy(self, name: str) -> str:
        """The address of a proxy for HTTP, SOCKS4a and SOCKS5, which reaches only the island's servers."""
        return f"127.0.0.1:{self._listen(name)}"

    def tls_proxy(self, name: str, certificate: Path, key: Path) -> str:
        """The address of a proxy for HTTP that is itself reached over TLS."""
        self._tls[name] = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._tls[name].load_cert_chain(certificate, key)
        return self.proxy(name)

    def run(self, *command: object, env: Mapping[str, object], **options: Any) -> Any:
        """Run a command on the island, with no proxy variables but those in `env`."""
        __tracebackhide__ = True
        self.routes.clear()
        unset = dict.fromkeys([*_VARIABLES, *map(str.upper, _VARIABLES)])
        enter = ("nsenter", f"--target={self._holder.pid}", "--net", "--mount")
        # A client may open a spare connection just before it ends, which must not count for the next command.
        with ThreadPoolExecutor(64) as threads:
            done = threads.submit(run, *enter, *command, env={**unset, **env}, **options)
            while not done.done() or self._waiting(0):
                for listener in self._waiting(0.02):
                    threads.submit(self._serve, listener.accept()[0], self._listeners[listener])
        return done.result()

    def stop(self) -> None:
        """Close the ports, and end the namespace."""
        for listener in self._listeners:
            listener.close()
        self._holder.communicate()

    def _listen(self, proxy: str | None) -> int:
        with entered(f"/proc/{self._holder.pid}/ns/net"):
            listener = socket.create_server(("", 0), family=socket.AF_INET6, dualstack_ipv6=True)
        self._listeners[listener] = proxy
        return int(listener.getsockname()[1])

    def _waiting(self, seconds: float) -> list[socket.socket]:
        return select.select(list(self._listeners), [], [], seconds)[0]

    def _serve(self, client: socket.socket, proxy: str | None) -> None:
        with ExitStack() as sockets:
            sockets.enter_context(client)
            route, port, early = "direct", client.getsockname()[1], b""
            if proxy:
                handshake = {4: _socks4, 5: _socks5}.get(client.recv(1, socket.MSG_PEEK)[0], _http)
                if tls := self._tls.get(proxy):
                    client = sockets.enter_context(tls.wrap_socket(client, server_side=True))
                way, port, early = handshake(client)
                route = f"{proxy} {way}"
            self.routes.append(route)
            with socket.create_connection(("127.0.0.1", self._backends[port])) as server:
                server.sendall(early)
                forward(client, server)


def _read(client: socket.socket, count: int) -> bytes:
    return client.recv(count, socket.MSG_WAITALL)


def _read_to(client: socket.socket, end: bytes) -> bytes:
    data = b""
    while not data.endswith(end) and (byte := client.recv(1)):
        data += byte
    return data


# Each handshake returns how the client asked, the port that it asked for, and what to pass on.
def _http(client: socket.socket) -> tuple[str, int, bytes]:
    head = _read_to(client, b"\r\n\r\n")
    first, *lines = head.decode().strip().split("\r\n")
    method, target, _ = first.split()
    headers = {name.lower(): value for name, value in (line.split(": ", 1) for line in lines)}
    login = base64.b64decode(headers.get("proxy-authorization", "").removeprefix("Basic ")).decode()
    url = urlsplit(f"//{target}" if method == "CONNECT" else target)
    assert headers["host"] == url.netloc
    if method == "CONNECT":
        client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
    early = b"" if method == "CONNECT" else head
    return f"{method} {url.hostname} {login}".strip(), url.port or 0, early


def _socks4(client: socket.socket) -> tuple[str, int, bytes]:
    request = _read(client, 8)
    _read_to(client, b"\0")
    is_named = request[4:7] == bytes(3)
    host = _read_to(client, b"\0")[:-1].decode() if is_named else socket.inet_ntoa(request[4:])
    client.sendall(b"\0\x5a" + bytes(6))
    return f"SOCKS4 {host}", int.from_bytes(request[2:4]), b""


def _socks5(client: socket.socket) -> tuple[str, int, bytes]:
    def counted() -> bytes:
        return _read(client, _read(client, 1)[0])

    _read(client, 1)
    has_password, login = 2 in counted(), ""
    client.sendall(b"\5\2" if has_password else b"\5\0")
    if has_password:
        _read(client, 1)
        login = f"{counted().decode()}:{counted().decode()}"
        client.sendall(b"\1\0")
    kind = _read(client, 4)[3]
    family, size = (socket.AF_INET, 4) if kind == 1 else (socket.AF_INET6, 16)
    host = counted().decode() if kind == 3 else socket.inet_ntop(family, _read(client, size))
    port = int.from_bytes(_read(client, 2))
    client.sendall(b"\5\0\0\1" + bytes(6))
    return f"SOCKS5 {host} {login}".strip(), port, b""
