"""Goldmane and Whisker's backend, to which the lab's Felix reports its flows."""

import os
import ssl
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from http.client import HTTPSConnection
from pathlib import Path

from support.aggregated import self_signed
from support.isolation import free_port, is_listening, need_isolation
from support.machine import wait_for


@dataclass(frozen=True)
class FlowLogs:
    """The two running programs. One key serves them and Felix, as client and as server."""

    key: Path
    certificate: Path
    goldmane_port: int
    whisker_port: int

    @property
    def goldmane(self) -> str:
        """Goldmane's address. This form keeps gRPC from asking a name server."""
        return f"passthrough:///localhost:{self.goldmane_port}"

    @property
    def felix(self) -> dict[str, str]:
        """The settings that make Felix report. Its node must relay Goldmane's port."""
        return {
            "FLOWLOGSGOLDMANESERVER": self.goldmane,
            "FLOWLOGSFLUSHINTERVAL": "2",
            "TYPHAKEYFILE": str(self.key),
            "TYPHACERTFILE": str(self.certificate),
            "TYPHACAFILE": str(self.certificate),
            "TYPHACN": "localhost",
        }

    def flows(self) -> str:
        """What Whisker's /flows answers."""
        context = ssl.create_default_context(cafile=self.certificate)
        connection = HTTPSConnection("localhost", self.whisker_port, context=context)
        try:
            connection.request("GET", "/flows")
            return connection.getresponse().read().decode()
        finally:
            connection.close()


@contextmanager
def flow_logs(calico: Path, folder: Path) -> Iterator[FlowLogs]:
    """Start both from Calico's binary. Their logs are in `folder`."""
    need_isolation()
    key, certificate = self_signed(folder, "localhost")
    with ExitStack() as undo:

        def start(component: str, port: int, **settings: object) -> None:
            settings |= {"PORT": port, "CA_CERT_PATH": certificate, "PATH": os.environ["PATH"]}
            process = subprocess.Popen(
                [calico, "component", component],
                stdin=subprocess.DEVNULL,
                stdout=undo.enter_context((folder / f"{component}.log").open("wb")),
                stderr=subprocess.STDOUT,
                env={name: str(value) for name, value in settings.items()},
            )
            undo.callback(process.wait)
            undo.callback(process.kill)
            wait_for(component, lambda: is_listening(port))

        logs = FlowLogs(key, certificate, free_port(), free_port())
        start(
            "goldmane",
            logs.goldmane_port,
            SERVER_KEY_PATH=key,
            SERVER_CERT_PATH=certificate,
            HEALTH_ENABLED="false",
        )
        start(
            "whisker-backend",
            logs.whisker_port,
            GOLDMANE_HOST=logs.goldmane,
            TLS_KEY_PATH=key,
            TLS_CERT_PATH=certificate,
            SERVER_TLS_KEY_PATH=key,
            SERVER_TLS_CERT_PATH=certificate,
        )
        yield logs
