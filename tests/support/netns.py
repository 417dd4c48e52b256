"""Network namespaces that have no way out, and first packets between them."""

import ctypes
import os
import select
import socket
import struct
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from support.machine import run

_CLONE_NEWNET = 0x40000000
_SO_RCVBUFFORCE = 33
_LIBC = ctypes.CDLL(None, use_errno=True)
_PROTOCOLS = {"icmp": socket.IPPROTO_ICMP, "tcp": socket.IPPROTO_TCP, "udp": socket.IPPROTO_UDP}
# A probe's number goes where no NAT changes it, behind these bytes.
_TAG = b"\xca\x1c"
_FIRST_SOURCE_PORT = 40000


def _checked(result: int) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _current() -> int:
    return os.open("/proc/thread-self/ns/net", os.O_RDONLY)


@contextmanager
def _returning_afterwards() -> Iterator[None]:
    home = _current()
    try:
        yield
    finally:
        _checked(_LIBC.setns(home, _CLONE_NEWNET))
        os.close(home)


def unshare() -> None:
    """Move this thread into a new, empty network."""
    _checked(_LIBC.unshare(_CLONE_NEWNET))


@contextmanager
def entered(path: str | Path) -> Iterator[None]:
    """Sockets that this thread opens meanwhile, and processes that it starts, are in this file's namespace."""
    with Path(path).open() as namespace, _returning_afterwards():
        _checked(_LIBC.setns(namespace.fileno(), _CLONE_NEWNET))
        yield


class Namespace:
    """An empty network. It goes once it is closed and its last process has ended."""

    def __init__(self) -> None:
        with _returning_afterwards():
            unshare()
            self._descriptor = _current()
        self.path = f"/proc/{os.getpid()}/fd/{self._descriptor}"
        self._listeners: list[socket.socket] = []

    def entered(self) -> AbstractContextManager[None]:
        """A block in which this thread is in the namespace."""
        return entered(self.path)

    def run(self, *command: object, stdin: str = "") -> str:
        """The output of a command that must succeed."""
        with self.entered():
            return run(*command, stdin=stdin).stdout

    def ip(self, *commands: str) -> None:
        """Run commands of iproute2."""
        self.run("ip", "-batch", "-", stdin="".join(f"{command}\n" for command in commands))

    def set(self, settings: Mapping[str, int]) -> None:
        """Write settings below /proc/sys/net/ipv4."""
        with self.entered():
            for name, value in settings.items():
                Path("/proc/sys/net/ipv4", name).write_text(str(value))

    def relay(self, port: int, to: int) -> None:
        """Make a port on this namespace's loopback lead to one on the caller's."""
        with self.entered():
            listener = socket.create_server(("127.0.0.1", port))
        self._listeners.append(listener)

        def accept() -> None:
            with suppress(OSError):
                while True:
                    arguments = (listener.accept()[0], to)
                    threading.Thread(target=_copy, args=arguments, daemon=True).start()

        threading.Thread(target=accept, daemon=True).start()

    def close(self) -> None:
        """Let go of the namespace."""
        for listener in self._listeners:
            listener.shutdown(socket.SHUT_RDWR)
            listener.close()
        os.close(self._descriptor)


def _copy(client: socket.socket, port: int) -> None:
    with suppress(OSError), client, socket.create_connection(("127.0.0.1", port)) as server:
        forward(client, server)


def forward(one: socket.socket, other: socket.socket) -> None:
    """Pass data both ways, until either end closes."""
    while True:
        (ready, *_), _, _ = select.select([one, other], [], [])
        if not (data := ready.recv(1 << 16)):
            return
        (other if ready is one else one).sendall(data)


@dataclass(frozen=True)
class Packet:
    """A first packet. The kernel picks its source address, unless `source` is given."""

    sender: str
    destination: str
    port: str
    """Such as `tcp/80`, `udp/53` or `icmp/8`."""
    source: str | None = None


@dataclass(frozen=True)
class Arrival:
    """A packet as it got past all of a namespace's filters."""

    receiver: str
    source: str
    destination: str
    port: str


def send(namespaces: Mapping[str, Namespace], packets: Sequence[Packet]) -> list[Arrival | None]:
    """Send each packet once, from a source port of its own, and say where it arrived."""
    arrivals: list[Arrival | None] = [None] * len(packets)
    with ExitStack() as sockets:
        receivers = {}
        for name, namespace in namespaces.items():
            with namespace.entered():
                for protocol in _PROTOCOLS.values():
                    raw = sockets.enter_context(socket.socket(type=socket.SOCK_RAW, proto=protocol))
                    raw.setsockopt(socket.SOL_SOCKET, _SO_RCVBUFFORCE, 1 << 24)
                    receivers[raw] = name
        for number, packet in enumerate(packets):
            with namespaces[packet.sender].entered():
                _emit(packet, number)
        while ready := select.select(list(receivers), [], [], 0.3)[0]:
            for raw in ready:
                data = raw.recv(2048)
                tag, port = _identify(data)
                # A reply to an echo request repeats the tag.
                if (
                    tag is not None
                    and tag < len(packets)
                    and _is_same_kind(port, packets[tag].port)
                ):
                    source, destination = (socket.inet_ntoa(data[at : at + 4]) for at in (12, 16))
                    arrivals[tag] = Arrival(receivers[raw], source, destination, port)
    return arrivals


def _is_same_kind(seen: str, sent: str) -> bool:
    return seen == sent or not sent.startswith("icmp")


def _emit(packet: Packet, number: int) -> None:
    name, detail = packet.port.split("/")
    tag, own_port = _TAG + number.to_bytes(2), _FIRST_SOURCE_PORT + number
    with socket.socket(type=socket.SOCK_RAW, proto=_PROTOCOLS[name]) as raw:
        raw.bind((packet.source or "0.0.0.0", 0))
        raw.connect((packet.destination, 0))
        if name == "icmp":
            data, checksum_at = struct.pack("!BBHHH", int(detail), 0, 0, own_port, 0) + tag * 8, 2
        elif name == "udp":
            data, checksum_at = struct.pack("!HHHH", own_port, int(detail), 12, 0) + tag, 6
        else:
            syn = struct.pack("!IBBHHH", 0, 5 << 4, 2, 1024, 0, 0)
            data, checksum_at = struct.pack("!HH", own_port, int(detail)) + tag + syn, 16
        ends = b"".join(map(socket.inet_aton, (raw.getsockname()[0], packet.destination)))
        header = b"" if name == "icmp" else ends + struct.pack("!HH", _PROTOCOLS[name], len(data))
        total = sum(struct.unpack(f"!{len(header + data) // 2}H", header + data))
        checksum = (0xFFFF - total % 0xFFFF).to_bytes(2)
        # The sender learns of a drop in its own namespace, and to the probe that is a drop like any other.
        with suppress(PermissionError):
            raw.send(data[:checksum_at] + checksum + data[checksum_at + 2 :])


def _identify(data: bytes) -> tuple[int | None, str]:
    name = next(name for name, protocol in _PROTOCOLS.items() if protocol == data[9])
    body = data[(data[0] & 15) * 4 :]
    tag = body[4:8] if name == "tcp" else body[8:12]
    detail = body[0] if name == "icmp" else int.from_bytes(body[2:4])
    return (int.from_bytes(tag[2:]) if tag[:2] == _TAG else None), f"{name}/{detail}"
