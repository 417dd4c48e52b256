"""An HTTP server on loopback that stands in for a download site."""

import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

# A body, a file, a (status, body) pair, or a function that writes the whole response.
Route = bytes | Path | tuple[int, bytes] | Callable[[BaseHTTPRequestHandler], None]


class FileServer:
    """Serves `routes` by URL path, then the files under `root`. `requests` lists what was asked."""

    def __init__(self, root: Path | None = None) -> None:
        self.root = root
        self.routes: dict[str, Route] = {}
        self.requests: list[str] = []
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                answer(self)

            def log_message(self, format: str, *args: object) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def stop(self) -> None:
        """Stop listening."""
        self._server.shutdown()
        self._server.server_close()

    def _route(self, path: str) -> Route:
        if path in self.routes:
            return self.routes[path]
        if self.root and (file := self.root / path.lstrip("/")).is_file():
            return file
        return (404, b"not found\n")

    def _answer(self, request: BaseHTTPRequestHandler) -> None:
        path = unquote(urlsplit(request.path).path)
        self.requests.append(path)
        route = self._route(path)
        if isinstance(route, Path):
            route = route.read_bytes()
        if isinstance(route, bytes):
            route = (200, route)
        if not isinstance(route, tuple):
            route(request)
            return
        status, body = route
        request.send_response(status)
        request.send_header("Content-Length", str(len(body)))
        request.end_headers()
        request.wfile.write(body)
