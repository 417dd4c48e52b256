#!/usr/bin/env python3
"""A stand-in for the API server of Calico 3.29, which CI cannot build. It runs as that server's pod.

It passes each request for `projectcalico.org/v3` on to `crd.projectcalico.org/v1`, which is enough for
the real operator to change its pools. It validates nothing, fills in no defaults and releases no blocks.
tests/lab/test_apiserver_standin.py compares it with the server of Calico 3.33.
"""

import argparse
import http.client
import os
import ssl
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ACCOUNT = Path("/run/secrets/kubernetes.io/serviceaccount")
SERVED, STORED = "projectcalico.org/v3", "crd.projectcalico.org/v1"


def respelled(data: bytes, old: str, new: str) -> bytes:
    """JSON with one API version in place of another."""
    return data.replace(f'"{old}"'.encode(), f'"{new}"'.encode())


class Handler(BaseHTTPRequestHandler):
    """Answers line by line, so that a watch works too."""

    def do_GET(self) -> None:
        """Pass one request on."""
        if not self.path.startswith(f"/apis/{SERVED}"):
            self.send_error(404)
            return
        body = respelled(self._body(), SERVED, STORED)
        headers = {
            "Authorization": f"Bearer {(ACCOUNT / 'token').read_text()}",
            "Content-Type": self.headers.get("Content-Type", "application/json"),
        }
        host, port = (os.environ[f"KUBERNETES_SERVICE_{part}"] for part in ("HOST", "PORT"))
        trust = ssl.create_default_context(cafile=ACCOUNT / "ca.crt")
        connection = http.client.HTTPSConnection(host, int(port), context=trust)
        with closing(connection), suppress(OSError):
            connection.request(self.command, self.path.replace(SERVED, STORED), body, headers)
            response = connection.getresponse()
            self.send_response(response.status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            for line in response:
                self.wfile.write(respelled(line, STORED, SERVED))

    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def _body(self) -> bytes:
        return self.rfile.read(int(self.headers.get("Content-Length", 0)))


def main() -> None:
    """Serve, with the flags that the operator gives the real server."""
    parser = argparse.ArgumentParser()
    for flag in ("--secure-port", "--tls-cert-file", "--tls-private-key-file"):
        parser.add_argument(flag)
    flags, _ = parser.parse_known_args()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(flags.tls_cert_file, flags.tls_private_key_file)
    server = ThreadingHTTPServer(("", int(flags.secure_port)), Handler)
    server.socket = context.wrap_socket(server.socket, True, do_handshake_on_connect=False)
    server.serve_forever()


if __name__ == "__main__":
    main()
