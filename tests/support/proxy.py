"""A proxy on loopback in front of a test's own API server, to watch requests and to break them."""

import http.client
import json
import ssl
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from support.apiserver import ApiServer

# A status, a body as bytes or as data, and headers.
Answer = tuple[int, object, dict[str, object]]
HANG_UP: Answer = (0, b"", {})


@dataclass
class Request:
    """What a client sent."""

    method: str
    target: str
    body: bytes

    @property
    def name(self) -> str:
        """The last part of the path, which for a write is the object's name."""
        return urlsplit(self.target).path.rsplit("/", 1)[1]

    @property
    def writes(self) -> bool:
        """Whether it would change the cluster."""
        is_dry = "dryRun=All" in self.target or b'"dryRun":["All"]' in self.body
        return self.method != "GET" and not is_dry


def refusal(code: int, message: str, **headers: object) -> Answer:
    """An error as the API server words it."""
    return code, {"kind": "Status", "status": "Failure", "message": message, "code": code}, headers


class _Listener(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Print what failed, unless the client has gone: tests kill some."""
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)


class Proxy:
    """`intercept(request)` may return an answer, HANG_UP, or None to let the request through."""

    def __init__(self, server: ApiServer, kubeconfig: Path) -> None:
        self.server = server
        self.kubeconfig = kubeconfig
        self.intercept: Callable[[Request], Answer | None] = lambda request: None
        self.requests: list[Request] = []
        self._local = threading.local()
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_GET(self) -> None:
                answer(self)

            do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

            def log_message(self, *_: object, **__: object) -> None:
                pass

        self._listener = _Listener(("127.0.0.1", 0), Handler)
        threading.Thread(target=self._listener.serve_forever, args=(0.05,), daemon=True).start()
        config = {
            "clusters": [{"name": "a", "cluster": {"server": self.url}}],
            "contexts": [{"name": "a", "context": {"cluster": "a"}}],
            "current-context": "a",
        }
        kubeconfig.write_text(json.dumps(config))

    @property
    def url(self) -> str:
        """Where it listens."""
        return f"http://127.0.0.1:{self._listener.server_port}"

    @property
    def written(self) -> list[str]:
        """The names that clients tried to write, in order."""
        return [request.name for request in self.requests if request.writes]

    def stop(self) -> None:
        """Stop listening."""
        self._listener.shutdown()
        self._listener.server_close()

    def _answer(self, handler: BaseHTTPRequestHandler) -> None:
        body = handler.rfile.read(int(handler.headers.get("Content-Length", 0)))
        request = Request(handler.command, handler.path, body)
        self.requests.append(request)
        answer = self.intercept(request) or self._forward(request, handler)
        if answer is HANG_UP:
            handler.close_connection = True
            return
        status, content, headers = answer
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        handler.send_response(status)
        for name, value in {"Content_Length": len(data), **headers}.items():
            handler.send_header(name.replace("_", "-"), str(value))
        handler.end_headers()
        handler.wfile.write(data)

    def _forward(self, request: Request, handler: BaseHTTPRequestHandler) -> Answer:
        connection = self._connection()
        headers = {
            "Authorization": f"Bearer {self.server.token}",
            "Content-Type": handler.headers.get("Content-Type", "application/json"),
        }
        try:
            connection.request(request.method, request.target, request.body or None, headers)
            response = connection.getresponse()
            return response.status, response.read(), {}
        except (OSError, http.client.HTTPException):
            connection.close()
            return HANG_UP

    def _connection(self) -> http.client.HTTPSConnection:
        """Each client's connection has a thread, and keeps one connection to the server."""
        if getattr(self._local, "url", None) != self.server.url:
            context = ssl.create_default_context(cafile=self.server.ca_file)
            address = urlsplit(self.server.url).netloc
            self._local.connection = http.client.HTTPSConnection(address, context=context)
            self._local.url = self.server.url
        connection: http.client.HTTPSConnection = self._local.connection
        return connection
