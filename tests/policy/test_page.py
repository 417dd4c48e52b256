"""The HTML map, used with a mouse and keys in headless Chromium."""

import json
import sys
from pathlib import Path

import pytest

from browser import Browser
from support.machine import ROOT, TOOLS, need, run
from support.manifests import kubernetes_policy, stream

SHOP = ROOT / "examples" / "shop.yml"
INPUTS = Path(__file__).parent / "inputs"
ALL_CELLS = "#view=matrix&open="

# The middle of the cell where the labels of a row and of a column meet.
LOCATE = """((from, to) => {
  const box = (edge, name) => [...byId(edge).children].find((label) => label.textContent === name).getBoundingClientRect();
  const [row, column] = [box("rows", from), box("columns", to)];
  return [column.x + column.width / 2, row.y + row.height / 2];
})"""

# The legend's entry for the colour at a point.
SHADE = """((x, y) => {
  const { left, top } = byId("cells").getBoundingClientRect();
  const [red, green, blue] = byId("cells").getContext("2d").getImageData(x - left, y - top, 1, 1).data;
  const isIt = (swatch) => getComputedStyle(swatch).backgroundColor === `rgb(${red}, ${green}, ${blue})`;
  return [...document.querySelectorAll("#legend i")].find(isIt)?.parentNode.textContent;
})"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    need("chromium")
    started = Browser(tmp_path_factory.mktemp("chromium"))
    yield started
    started.close()


@pytest.fixture(scope="module")
def large(calicogen, tmp_path_factory):
    """A cluster of over a thousand workloads, and its page."""
    folder = tmp_path_factory.mktemp("large")
    (folder / "cluster.yml").write_text(
        run(sys.executable, TOOLS / "make_cluster.py", 5400, 1000).stdout
    )
    (folder / "map.html").write_text(
        calicogen("policy", "map", folder / "cluster.yml", "-o", "html").stdout
    )
    return folder


@pytest.fixture
def show(calicogen, browser, tmp_path):
    """Opens the map of an input, or a page that has been made. No page may have an error or load anything."""

    def open_map(source, fragment="", *flags, stdin="", **window):
        page = source
        if Path(source).suffix != ".html":
            page = tmp_path / "map.html"
            page.write_text(
                calicogen("policy", "map", source, *flags, "-o", "html", stdin=stdin).stdout
            )
        browser.open(page, fragment, **window)
        return browser

    yield open_map
    assert browser.faults() == []
    (request,) = browser.seen("Network.requestWillBeSent")
    assert request["request"]["url"].endswith("/map.html")


def locate(page, source, destination):
    return page.evaluate(f"{LOCATE}(...{json.dumps([source, destination])})")


def shade(page, source, destination):
    return page.evaluate(f"{SHADE}(...{locate(page, source, destination)})")


def cell(source, destination, port=""):
    return f"{ALL_CELLS}&source={source}&destination={destination}&port={port}"


def rows(page, section):
    """The names in a list, each with what stands beside it."""
    texts = page.texts(f"#{section} > .rows .line > *")
    return dict(zip(texts[::2], texts[1::2], strict=True))


def test_it_opens_on_what_the_internet_reaches_and_what_no_policy_protects(show):
    page = show(INPUTS / "mixed.yml")
    reached = rows(page, "from-internet")
    assert [reached[f"a/{name}"] for name in ("naked", "allowall", "public")] == [
        "all (no policy)",
        "all",
        "tcp/443",
    ]
    assert "a/locked" not in reached
    unprotected = rows(page, "unprotected")
    assert (unprotected["a/naked"], unprotected["a/allowall"]) == ("ingress, egress", "egress")
    page.fill("port", "22")
    assert "a/mixed" in rows(page, "from-internet")
    assert "a/public" not in rows(page, "from-internet")


def test_it_says_what_it_is_a_map_of_and_what_it_leaves_out(show):
    page = show(INPUTS / "mixed.yml")
    (left_out,) = page.texts("#left-out")
    for name in ("mixed.yml", "edge/ingress-nginx", "monitoring/node-exporter-abc", "lock-naked"):
        assert name in left_out
    assert page.texts(".badge") == []
    page.fill("search", "nginx")
    assert "Not on the map" in page.texts("#lists")[0]
    page = show(SHOP, "", "--staged", "-n", "shop")
    assert page.texts(".badge") == ["staged policies count as enforced", "only shop"]
    assert "edge, kube-system, monitoring" in page.texts("#left-out")[0]


def test_a_workload_lists_its_callers_and_what_it_calls(show):
    page = show(SHOP)
    page.press("/", "d", "b")
    assert page.texts("#lists > h2") == ["shop/db"]
    assert rows(page, "callers") == dict.fromkeys(["shop/api", "shop/worker"], "tcp/5432, tcp/6379")
    assert "NetworkPolicy/shop/storage, rule ingress[0]" in page.texts("#callers li")[0]
    assert rows(page, "calls") == {"kube-system/coredns": "tcp/53, udp/53"}
    page.press("Enter")
    page.tab_to("shop/api")
    page.press("Enter")
    assert page.texts("#lists > h2") == ["shop/api"]
    page.tab_to("Every step")
    page.press("Enter")
    assert page.texts("#callers h4") == ["Leaving monitoring/prometheus", "Arriving at shop/api"]
    page.back()
    assert page.texts("#lists > h2") == ["shop/db"]


def test_outside_ranges_share_a_row_where_a_workload_treats_them_alike(show):
    page = show(SHOP, "#workload=edge/gateway")
    assert [name for name in rows(page, "calls") if "/" not in name or name[0].isdigit()] == [
        "other IPv4"
    ]
    assert "and 198.51.100.16/28" in page.texts("#calls li")[0]
    assert rows(show(SHOP, "#workload=shop/api"), "calls")["198.51.100.16/28"] == "tcp/443"


@pytest.mark.parametrize(
    ("text", "heading"),
    [
        ("10.48.0.3", "a/public"),
        ("192.168.1.10", "host:n1-eth0"),
        ("N1-ETH0", "host:n1-eth0"),
        ("8.8.8.8", "other IPv4"),
        ("a/l", "a/locked"),
        ("zebra", "No match for “zebra”"),
    ],
)
def test_a_search_finds_addresses_and_host_endpoints(show, text, heading):
    assert show(INPUTS / "mixed.yml", f"#search={text}").texts("#lists > h2") == [heading]


def test_a_click_shows_the_rules_at_both_ends(show):
    page = show(SHOP, ALL_CELLS)
    assert page.texts("#summary")[0].startswith("10 workloads")
    page.click(*locate(page, "shop/web", "shop/api"))
    assert page.texts("#why h2, #why .verdict") == ["shop/web → shop/api", "Allowed tcp/3000"]
    allowing = page.texts("#why li.allow")
    assert "NetworkPolicy/shop/baseline, rule egress[0]" in allowing[0]
    assert f"NetworkPolicy/shop/api, rule ingress[0] ({SHOP}:44)" in allowing[1]
    page.press("ArrowRight")
    assert page.texts("#why h2, #why .verdict") == ["shop/web → shop/cache", "Denied all"]
    page.click_on("#rows a", "shop/db")
    assert page.texts("#lists > h2") == ["shop/db"]


def test_cells_have_the_legends_colours_and_follow_the_port(show):
    for scheme in ("light", "dark"):
        page = show(SHOP, ALL_CELLS, scheme=scheme)
        pairs = [
            ("edge/gateway", "monitoring/grafana"),
            ("shop/web", "shop/api"),
            ("shop/web", "shop/db"),
        ]
        assert [shade(page, *pair) for pair in pairs] == ["no policy", "some ports", "denied"]
        page.fill("port", "tcp/3000")
        assert [shade(page, *pair) for pair in pairs] == ["no policy", "allowed", "denied"]
        page.fill("port", "udp/3000")
        assert [shade(page, *pair) for pair in pairs] == ["no policy", "denied", "denied"]
    page = show(INPUTS / "mixed.yml", ALL_CELLS)
    assert [shade(page, "a/naked", f"a/{to}") for to in ("allowall", "mixed")] == [
        "everything",
        "some ports",
    ]
    assert "undecided" not in page.texts("#summary")[0]
    page.fill("port", "80")
    assert shade(page, "a/naked", "a/mixed") == "undecided"


def test_the_matrix_hides_what_is_closed_and_a_search_keeps_the_callers(show):
    page = show(SHOP, "#view=matrix&to=shop&port=5432&outside=")
    assert (page.texts("#rows a"), page.texts("#columns a")) == (
        ["shop/api", "shop/worker"],
        ["shop/db"],
    )
    page.click_on("label", "Hide what is closed")
    assert (len(page.texts("#rows a")), len(page.texts("#columns a"))) == (10, 6)
    page = show(SHOP, "#view=matrix&search=db")
    assert page.texts("#rows a") == ["shop/api", "shop/db", "shop/worker"]


def test_the_view_is_in_the_address(show):
    def view():
        controls = (
            "[...document.querySelectorAll('input, select')].map((it) => [it.value, it.checked])"
        )
        return page.evaluate(controls), page.texts("#rows a, #columns a, #why h2, #summary")

    page = show(SHOP, ALL_CELLS)
    first = view()
    page.fill("from", "shop")
    second = view()
    page.fill("port", "tcp/3000")
    page.click(*locate(page, "shop/web", "shop/api"))
    last = view()
    page.load("Page.reload")
    assert view() == last
    page.back()
    page.back()
    assert view() == second != last
    page.back()
    assert view() == first != second


@pytest.mark.parametrize(
    ("file", "source", "destination", "port"),
    [
        ("namespace-labels.yml", "front/web", "back/db", "tcp/5432"),
        ("tiers.yml", "a/one", "b/vtep", "udp/4789"),
        ("tiers.yml", "a/one", "a/two", "22/tcp"),
        ("mixed.yml", "a/naked", "a/mixed", "icmp/3"),
        ("mixed.yml", "a/naked", "a/mixed", "icmp/3/4"),
        ("mixed.yml", "a/naked", "a/mixed", "ip/47"),
        ("mixed.yml", "host:n1-eth0", "a/locked", "tcp/80"),
        ("mixed.yml", "a/naked", "a/mixed", "80"),
        ("mixed.yml", "a/naked", "a/public", "53/UDP"),
    ],
)
def test_a_cell_says_what_can_reach_says(calicogen, show, file, source, destination, port):
    question = [
        "--from",
        source.replace("host:n1-eth0", "192.168.1.10"),
        "--to",
        destination,
        "--port",
        port,
    ]
    answer = json.loads(
        calicogen("policy", "can-reach", INPUTS / file, *question, "-o", "json", status=None).stdout
    )
    page = show(INPUTS / file, cell(source, destination, port))
    words = {"allow": "Allowed", "deny": "Denied", "undecided": "Undecided"}
    assert page.texts("#why .verdict b") == [words[answer["verdict"]]]
    (said,) = page.texts("#why")
    deciding = [
        side
        for side in (answer["egress"], answer["ingress"])
        if side["verdict"] == answer["verdict"]
    ]
    assert deciding[-1]["reasons"][-1]["text"] in said
    assert [note for note in answer["notes"] if note not in said and "the hops" not in note] == []


def test_a_denial_that_hides_an_exception_names_it(show):
    assert (
        "Calico drops VXLAN" in show(INPUTS / "tiers.yml", cell("a/one", "b/vtep")).texts("#why")[0]
    )
    without_host = "---".join(
        it
        for it in (INPUTS / "mixed.yml").read_text().split("---")
        if "HostEndpoint" not in it and "10.0.0.0/8" not in it
    )
    (note,) = show("-", cell("0.0.0.0/0", "a/locked"), stdin=without_host).texts("#why .note")
    assert "a node always reaches its own pods" in note


def test_the_port_field_takes_what_the_command_takes(calicogen, show):
    page = show(SHOP)
    good = ["80", "53/UDP", "22/tcp", "SCTP/9", "ip/47", "icmp/3/4", "icmp/8", "6/80", "udplite/1"]
    for text in [
        *good,
        "tcp/0",
        "0",
        "tcp/65536",
        "tcp",
        "http",
        "tcp/80/1",
        "icmp/256",
        "ip/256",
        "47/1",
    ]:
        page.fill("port", text)
        question = ["--from", "shop/web", "--to", "shop/db", "--port", text]
        is_refused = (
            "is not a protocol and port"
            in calicogen("policy", "can-reach", SHOP, *question, status=None).stderr
        )
        assert (
            ("tcp/443, 53/UDP" in page.texts("#port-hint")[0]) == is_refused == (text not in good)
        ), text


def test_long_names_are_shown_whole(show):
    page = show(INPUTS / "long-names.yml", ALL_CELLS)
    cut = "(it) => [...it.children].some((part) => part.scrollWidth > part.clientWidth || part.scrollHeight > part.clientHeight)"
    assert (
        page.evaluate(f"[...document.querySelectorAll('#rows a, #columns a')].map({cut})")
        == [False] * 18
    )


def test_names_stay_text(show):
    names = ["<script><!--", "<img src=x onerror=alert(1)>", "\"'&amp;@DATA@@SCRIPT@ é"]
    workloads = {f"<b>ns/{name}": {"labels": {"app": "x"}} for name in names}
    page = show(
        "-",
        ALL_CELLS,
        stdin=stream(
            {"workloads": workloads}, kubernetes_policy("</script><h1>\u202epolicy", "<b>ns")
        ),
    )
    assert set(workloads) < set(page.texts("#rows a"))
    page.click(*locate(page, *list(workloads)[:2]))
    assert "</script><h1>\\u{202e}policy" in page.texts("#why")[0]
    assert page.texts("#from option") == ["All", "<b>ns"]
    page.click_on("#why a", names[1])
    assert page.texts("#lists > h2") == [f"<b>ns/{names[1]}"]
    assert [len(page.texts(tag)) for tag in ("img", "h1", "script")] == [0, 1, 2]


def test_and_three_more_opens(show):
    policies = [kubernetes_policy(f"p{number}", "a") for number in range(6)]
    page = show(
        "-",
        cell("a/one", "a/two"),
        stdin=stream({"workloads": {"a/one": {}, "a/two": {}}}, *policies),
    )
    assert "a/p5" not in page.texts("#why")[0]
    page.tab_to("and 3 more")
    page.press("Enter")
    assert all(f"a/p{number}" in page.texts("#why")[0] for number in range(6))


def test_an_input_without_workloads_says_so(show):
    page = show("-", stdin="tiers: {a: {order: 1}}")
    assert page.texts("#lists > h2") == ["The input has no workload to map"]
    page.click_on("nav a", "Matrix")
    assert page.evaluate("!byId('nothing').hidden")


def test_a_thousand_workloads_scroll_and_agree_with_can_reach(calicogen, show, large):
    page = show(large / "map.html", f"{ALL_CELLS}&port=tcp/9090")
    assert int(page.texts("#summary")[0].split()[0].replace(",", "")) >= 1000
    page.evaluate("byId('scroller').scrollTo(9000, 9000)")
    page.settle()
    sources, destinations = page.texts("#rows a"), page.texts("#columns a")
    assert len(sources) < 100
    assert "payments-prod-0/web-0" not in sources
    pairs = [
        (row, column) for row in sources[2:10] for column in destinations[2:18] if row != column
    ]
    by_shade = {shade(page, *pair): pair for pair in pairs}
    for colour, verdict, status in [("allowed", "Allowed", 0), ("denied", "Denied", 1)]:
        source, destination = by_shade[colour]
        page.click(*locate(page, source, destination))
        assert page.texts("#why .verdict") == [f"{verdict} tcp/9090"]
        question = ["--from", source, "--to", destination, "--port", "tcp/9090"]
        calicogen("policy", "can-reach", large / "cluster.yml", *question, status=status)


@pytest.mark.parametrize("size", [(1400, 800), (844, 390)])
def test_the_keyboard_crosses_a_thousand_workloads(show, large, size):
    def chosen():
        """The names of the chosen cell, which must be in the window."""
        names = page.texts("#why h2 a")
        x, y = locate(page, *names)
        assert page.evaluate(f"document.elementFromPoint({x}, {y})?.id") == "extent"
        return names

    page = show(large / "map.html", ALL_CELLS, size=size)
    assert page.evaluate("innerHeight - byId('scroller').getBoundingClientRect().top") >= 100
    page.tab_to("scroller")
    assert page.evaluate("byId('scroller').clientHeight") >= 150
    page.press("ArrowDown")
    first = chosen()
    page.press("Ctrl+End")
    assert chosen() == ["other IPv4"] * 2
    page.press("PageUp", "Shift+PageUp", "ArrowLeft")
    assert not {*chosen()} & {*first, "other IPv4"}
    page.press("n")
    chosen()
    assert page.texts("#why .verdict b") == ["Allowed"]
    page.press("Ctrl+Home")
    assert chosen() == first


def test_a_search_finds_a_replica_among_thousands(show, large):
    page = show(large / "map.html")
    name, pod = page.evaluate(
        "(({ name, pods }) => [name, pods.at(-1)])(planes[0].parties.findLast((it) => it.pods.length > 1))"
    )
    page.fill("search", f"{name.split('/')[0]}/{pod}")
    assert page.texts("#lists > h2") == [name]
