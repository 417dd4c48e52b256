"""TLS, proxies and redirects, between servers on loopback."""

import socket
import ssl
import threading
from contextlib import suppress

import pytest

from bundles import crd, stream
from support.machine import need, run

HOST = "crds.invalid"
BODY = stream(crd())
FOUND = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(BODY), BODY)


def read_head(connection):
    head = b""
    while not head.endswith(b"\r\n\r\n") and (byte := connection.recv(1)):
        head += byte
    return head.decode()


class Tunnel:
    """A proxy that is also the TLS server at the far end, so nothing is passed on."""

    def __init__(self, folder):
        need("openssl")
        self.certificate, key = folder / "site.crt", folder / "site.key"
        names = ("-subj", f"/CN={HOST}", "-addext", f"subjectAltName=DNS:{HOST}")
        leaf = ("-addext", "basicConstraints=critical,CA:FALSE")
        files = ("-nodes", "-keyout", key, "-out", self.certificate)
        curve = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1")
        run("openssl", "req", "-x509", *curve, *names, *leaf, *files)
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.context.load_cert_chain(self.certificate, key)
        self.answer = FOUND
        self.asked = []
        self.listener = socket.create_server(("127.0.0.1", 0))
        threading.Thread(target=self.serve, daemon=True).start()

    def serve(self):
        with suppress(OSError):
            while True:
                connection, _ = self.listener.accept()
                with connection, suppress(OSError):
                    self.asked.append(read_head(connection).split("\r\n")[0])
                    connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                    with self.context.wrap_socket(connection, server_side=True) as inner:
                        read_head(inner)
                        inner.sendall(self.answer)

    def env(self, trusted):
        unset = dict.fromkeys(["ALL_PROXY", "all_proxy", "https_proxy", "no_proxy", "SSL_CERT_DIR"])
        proxy = f"http://127.0.0.1:{self.listener.getsockname()[1]}"
        roots = {"SSL_CERT_FILE": self.certificate} if trusted else {}
        return {**unset, **roots, "HTTPS_PROXY": proxy, "NO_PROXY": "127.0.0.1"}


@pytest.fixture
def tunnel(tmp_path, work):
    work.spec({"a": {"url": f"https://{HOST}/a.yaml"}})
    server = Tunnel(tmp_path)
    yield server
    server.listener.shutdown(socket.SHUT_RDWR)
    server.listener.close()


def test_https_goes_through_the_proxy_and_needs_a_trusted_certificate(work, tunnel):
    assert "SSL_CERT_FILE" in work.lock(env=tunnel.env(trusted=False), status=2).stderr
    assert tunnel.asked == [f"CONNECT {HOST}:443 HTTP/1.1"]
    work.lock(env=tunnel.env(trusted=True))


def test_a_redirect_is_followed_but_not_out_of_https(work, tunnel, site):
    site.routes["/a.yaml"] = BODY
    redirect = f"HTTP/1.0 302 Found\r\nLocation: {site.url}/a.yaml\r\nContent-Length: 0\r\n\r\n"
    tunnel.answer = redirect.encode()
    assert "to plain http" in work.lock(env=tunnel.env(trusted=True), status=2).stderr
    assert site.requests == []

    site.routes["/old.yaml"] = lambda request: request.wfile.write(redirect.encode())
    work.spec({"a": {"url": f"{site.url}/old.yaml"}})
    work.lock()
    assert site.requests == ["/old.yaml", "/a.yaml"]
