"""The way to the API server under each proxy setting. kubectl must take the same one."""

import json
from types import SimpleNamespace

import pytest

from support.island import IPV4, IPV6, NAME, Island
from support.machine import need
from support.proxy import Proxy

TUNNEL = f"a CONNECT {NAME}"
PROXIED = {"HTTPS_PROXY": "http://{a}"}


@pytest.fixture(scope="module")
def place(example, tmp_path_factory):
    need("kubectl")
    folder = tmp_path_factory.mktemp("island")
    island, plain = Island(folder), Proxy(example.server, folder / "unused")
    ports = {"https": island.server(example.server.url), "http": island.server(plain.url)}
    words = {"a": island.proxy("a"), "b": island.proxy("b"), "port": ports["https"]}
    certificate = example.server.ca_file
    words["tls"] = island.tls_proxy("tls", certificate, certificate.with_suffix(".key"))

    def kubeconfig(host, scheme="https", **cluster):
        cluster |= {
            "server": f"{scheme}://{host}:{ports[scheme]}",
            "certificate-authority": str(example.server.ca_file),
            "tls-server-name": "kubernetes",
        }
        config = {
            "clusters": [{"name": "a", "cluster": cluster}],
            "users": [{"name": "a", "user": {"token": example.server.token}}],
            "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
            "current-context": "a",
        }
        (folder / "kubeconfig").write_text(json.dumps(config))
        return folder / "kubeconfig"

    def routes(file, variables):
        """The ways that kubectl took, and those that calicogen took."""
        env = {name: value.format(**words) for name, value in variables.items()}
        found = []
        for command in (("kubectl", "get", "--raw", "/version"), (example.calicogen, "status")):
            island.run(*command, "--kubeconfig", file, env=env)
            found.append(set(island.routes))
        return found

    yield SimpleNamespace(island=island, words=words, kubeconfig=kubeconfig, routes=routes)
    island.stop()
    plain.stop()


@pytest.mark.parametrize(
    ("host", "no_proxy", "is_direct"),
    [
        (NAME, "other.test,", False),
        (NAME, f",, other.test , {NAME.upper()} ,", True),
        (NAME, "site.test", True),
        (NAME, "*.site.test", True),
        (NAME, f".{NAME}", False),
        (NAME, "ite.test,:80,[,10.0.0.0/99", False),
        (NAME, "other.test,*", True),
        (NAME, "site.test:{port}", True),
        (NAME, "site.test:1,192.0.2.0/24", False),
        (IPV4, IPV4 + ":{port}", True),
        (IPV4, f"{IPV4}:1,2.10,192.0.3.0/24", False),
        (IPV4, "192.0.2.77/24", True),
        (f"[{IPV6}]", "[2001:db8:0::10]:{port}", True),
        (f"[{IPV6}]", IPV6, True),
        (f"[{IPV6}]", "2001:db8::/32", True),
        (f"[{IPV6}]", "2001:db9::/32", False),
        ("127.0.0.2", "", True),
        ("localhost", "", True),
        ("[::1]", "", True),
    ],
)
def test_no_proxy(place, host, no_proxy, is_direct):
    route = "direct" if is_direct else f"a CONNECT {host.strip('[]')}"
    assert place.routes(place.kubeconfig(host), PROXIED | {"NO_PROXY": no_proxy}) == [{route}] * 2


@pytest.mark.parametrize(
    ("scheme", "variables", "route"),
    [
        ("https", {"HTTPS_PROXY": "{a}", "https_proxy": "{b}"}, TUNNEL),
        ("https", {"HTTPS_PROXY": "", "https_proxy": "http://{a}/"}, TUNNEL),
        ("https", PROXIED | {"NO_PROXY": "other.test", "no_proxy": NAME}, TUNNEL),
        ("https", {"HTTP_PROXY": "{a}", "ALL_PROXY": "{a}"}, "direct"),
        ("https", {"HTTPS_PROXY": "http://me:p%40ss@{a}"}, f"{TUNNEL} me:p@ss"),
        ("https", {"HTTPS_PROXY": "socks5://{a}"}, f"a SOCKS5 {NAME}"),
        ("https", {"HTTPS_PROXY": "socks5h://me:p%40ss@{a}"}, f"a SOCKS5 {NAME} me:p@ss"),
        ("https", {"HTTPS_PROXY": "https://{tls}"}, f"tls CONNECT {NAME}"),
        ("http", PROXIED, "direct"),
        ("http", {"http_proxy": "me:pass@{a}", "HTTPS_PROXY": "{b}"}, f"a GET {NAME} me:pass"),
    ],
)
def test_variables(place, scheme, variables, route):
    assert place.routes(place.kubeconfig(NAME, scheme), variables) == [{route}] * 2


def test_the_kubeconfigs_own_proxy_holds_whatever_the_environment_says(place):
    file = place.kubeconfig("127.0.0.1", **{"proxy-url": f"http://{place.words['b']}"})
    assert place.routes(file, PROXIED | {"NO_PROXY": "*"}) == [{"b CONNECT 127.0.0.1"}] * 2


@pytest.mark.parametrize(
    ("proxy", "words"),
    [
        ("socks4://me:hunter2@{a}", "HTTPS_PROXY names a proxy that is not http"),
        ("http://me:hunter2@127.0.0.1:port", "HTTPS_PROXY is not the URL of a proxy"),
        ("http://me:hunter2@127.0.0.1:1", "(through the proxy http://127.0.0.1:1)"),
        ("socks5://me:hunter2@127.0.0.1:1", "(through the proxy socks5://127.0.0.1:1)"),
    ],
)
def test_a_proxy_that_cannot_be_used_is_named_and_never_bypassed(place, calicogen, proxy, words):
    command = (calicogen, "status", "--timeout", "1", "--kubeconfig", place.kubeconfig(NAME))
    env = {"HTTPS_PROXY": proxy.format(**place.words)}
    said = place.island.run(*command, env=env, status=2).stderr
    assert words in said
    assert "hunter2" not in said
    assert place.island.routes == []
