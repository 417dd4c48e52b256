"""The way that a download takes under each proxy setting, beside curl's."""

from types import SimpleNamespace

import pytest

from bundles import crd, stream
from support.fileserver import FileServer
from support.island import IPV4, IPV6, NAME, Island
from support.machine import need

FORWARDED = f"a GET {NAME}"


@pytest.fixture(scope="module")
def place(calicogen, tmp_path_factory):
    """A site behind the proxies `a` and `b`. `ours` and `both` say which way a download of a URL took.

    In a URL or a variable, `{a}` and `{b}` stand for the proxies' addresses and `{port}` for the site's port.
    """
    need("curl")
    folder = tmp_path_factory.mktemp("island")
    island, site = Island(folder), FileServer()
    site.routes["/a.yaml"] = stream(crd())
    (folder / "a.yaml").write_bytes(stream(crd()))
    words = {"a": island.proxy("a"), "b": island.proxy("b"), "port": island.server(site.url)}

    def routes(command, variables, **options):
        env = {name: value.format(**words) for name, value in variables.items()}
        done = island.run(*command, env=env, **options)
        return list(island.routes), done.stderr

    def ours(url, variables, **options):
        command = (calicogen, "crds", "diff", folder / "a.yaml", url.format(**words))
        return routes(command, variables, **options)

    def both(url, variables, status=0):
        curl = ("curl", "--disable", "--fail", "--location", "--globoff", url.format(**words))
        return [routes(curl, variables, status=status)[0], ours(url, variables, status=status)[0]]

    yield SimpleNamespace(site=site, island=island, words=words, ours=ours, both=both)
    island.stop()
    site.stop()


def url_of(host=NAME, path="a.yaml"):
    return f"http://{host}:{{port}}/{path}"


@pytest.mark.parametrize(
    ("host", "no_proxy", "is_direct"),
    [
        (NAME, f"other.test, {NAME.upper()} ,", True),
        (NAME, "other.test site.test", True),
        (NAME, f".{NAME}", True),
        (NAME, "site.test.", True),
        (NAME, "*", True),
        (NAME, "ite.test,.,192.0.2.0/24", False),
        (NAME, NAME + ":{port}", False),
        (IPV4, "10.0.0.0/8, 192.0.2.0/24", True),
        (IPV4, IPV4, True),
        (IPV4, "192.0.3.0/24,2.10,192.0.2.1", False),
        (f"[{IPV6}]", "2001:db9::/32", False),
    ],
)
def test_no_proxy(place, host, no_proxy, is_direct):
    route = "direct" if is_direct else f"a GET {host.strip('[]')}"
    assert place.both(url_of(host), {"http_proxy": "{a}", "no_proxy": no_proxy}) == [[route]] * 2


@pytest.mark.parametrize("no_proxy", [IPV6, "2001:db8:0::10", "2001:db8::/32"])
def test_no_proxy_with_ipv6(place, no_proxy):
    """Debian 12's curl is no judge of these: it misses IPv6 entries that match."""
    routes, _ = place.ours(url_of(f"[{IPV6}]"), {"http_proxy": "{a}", "no_proxy": no_proxy})
    assert routes == ["direct"]


@pytest.mark.parametrize(
    ("variables", "route"),
    [
        ({"https_proxy": "{b}", "HTTPS_PROXY": "{b}"}, "direct"),
        ({"http_proxy": "{a}", "https_proxy": "{b}", "ALL_PROXY": "{b}"}, FORWARDED),
        ({"http_proxy": "", "all_proxy": "http://{a}/", "ALL_PROXY": "{b}"}, FORWARDED),
        ({"http_proxy": "{a}", "no_proxy": "other.test", "NO_PROXY": NAME}, FORWARDED),
        ({"http_proxy": "http://me:p%40ss@{a}"}, f"{FORWARDED} me:p@ss"),
        ({"all_proxy": "socks5://{a}"}, f"a SOCKS5 {IPV4}"),
        ({"ALL_PROXY": "socks5h://me:p%40ss@{a}"}, f"a SOCKS5 {NAME} me:p@ss"),
        ({"all_proxy": "socks4://{a}"}, f"a SOCKS4 {IPV4}"),
        ({"all_proxy": "socks4a://{a}"}, f"a SOCKS4 {NAME}"),
        ({"all_proxy": "socks5://{a}", "no_proxy": NAME}, "direct"),
    ],
)
def test_variables(place, variables, route):
    assert place.both(url_of(), variables) == [[route]] * 2


def test_each_step_of_a_redirect_has_its_own_proxy(place):
    target = url_of("other.test").format(**place.words)
    redirect = f"HTTP/1.0 302 Found\r\nLocation: {target}\r\nContent-Length: 0\r\n\r\n".encode()
    place.site.routes["/old"] = lambda request: request.wfile.write(redirect)
    found = place.both(url_of(path="old"), {"http_proxy": "{a}", "no_proxy": NAME})
    assert found == [["direct", "a GET other.test"]] * 2


@pytest.mark.parametrize(
    ("host", "variables", "route"),
    [
        ("127.0.0.1", {"http_proxy": "{a}"}, "direct"),
        (NAME, {"HTTP_PROXY": "{a}"}, FORWARDED),
        (NAME, {"http_proxy": "{a}", "no_proxy": "*.site.test"}, "direct"),
    ],
)
def test_where_the_manual_says_that_it_differs_from_curl(place, host, variables, route):
    curls, ours = place.both(url_of(host), variables)
    assert ours == [route] != curls


@pytest.mark.parametrize(
    ("proxy", "words"),
    [
        ("gopher://me:hunter2@{a}", "all_proxy is not the URL of an http, https, socks4"),
        ("http://me:hunter2@bad host", "all_proxy is not the URL of an http, https, socks4"),
        ("socks5://me:hunter2@127.0.0.1:1", "(through the proxy 127.0.0.1:1)"),
    ],
)
def test_a_proxy_that_cannot_be_used_is_named_and_never_bypassed(place, proxy, words):
    routes, said = place.ours(url_of(), {"all_proxy": proxy}, status=2)
    assert routes == []
    assert words in said
    assert "hunter2" not in said


def test_kustomize_goes_through_all_proxy_too(place, work):
    need("kustomize")
    work.write("base/kustomization.yaml", {"resources": [url_of().format(**place.words)]})
    spec = work.spec({"a": {"kustomize": "base"}})
    env = {"ALL_PROXY": f"socks5://{place.words['a']}", "CALICOGEN_CACHE_DIR": work.cache}
    place.island.run(work.calicogen, "crds", "lock", spec, env=env)
    assert set(place.island.routes) == {f"a SOCKS5 {NAME}"}
