"""The HTML map, used with a mouse and keys in headless Chromium."""

import json
import sys

import pytest

from browser import Browser
from support.machine import ROOT, TOOLS, need, run

SHOP = ROOT / "examples" / "shop.yml"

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


@pytest.fixture
def show(calicogen, browser, tmp_path):
    def open_map(source, stdin=""):
        page = tmp_path / "map.html"
        page.write_text(calicogen("policy", "map", source, "-o", "html", stdin=stdin).stdout)
        browser.open(page)
        return browser

    yield open_map
    assert browser.faults() == []
    requests = [event["request"]["url"] for event in browser.seen("Network.requestWillBeSent")]
    assert requests == [(tmp_path / "map.html").as_uri()]


def locate(page, source, destination):
    return page.evaluate(f"{LOCATE}(...{json.dumps([source, destination])})")


def shade(page, source, destination):
    return page.evaluate(f"{SHADE}(...{locate(page, source, destination)})")


def test_a_click_shows_the_rules_at_both_ends(show):
    page = show(SHOP)
    assert page.texts("#summary")[0].startswith("10 workloads")
    page.click(*locate(page, "shop/web", "shop/api"))
    assert page.texts("#why h2, #why .verdict") == ["shop/web → shop/api", "Allowed tcp/3000"]
    allowing = page.texts("#why li.allow")
    assert "NetworkPolicy/shop/baseline, rule egress[0]" in allowing[0]
    assert f"NetworkPolicy/shop/api, rule ingress[0] ({SHOP}:44)" in allowing[1]
    page.press("ArrowRight")
    assert page.texts("#why h2, #why .verdict") == ["shop/web → shop/cache", "Denied all"]


def test_cells_have_the_legends_colours_and_follow_the_port(show):
    page = show(SHOP)
    pairs = [
        ("edge/gateway", "monitoring/grafana"),
        ("shop/web", "shop/api"),
        ("shop/web", "shop/db"),
    ]
    assert [shade(page, *pair) for pair in pairs] == ["everything", "some ports", "denied"]
    page.fill("port", "tcp/3000")
    assert [shade(page, *pair) for pair in pairs] == ["allowed", "allowed", "denied"]
    page.fill("port", "udp/3000")
    assert [shade(page, *pair) for pair in pairs] == ["allowed", "denied", "denied"]


def test_filters_by_namespace_and_name(show):
    page = show(SHOP)
    outside = ["198.51.100.16/28", "other IPv4"]
    page.fill("from", "monitoring")
    page.fill("to", "edge")
    assert page.texts("#rows div") == ["monitoring/grafana", "monitoring/prometheus", *outside]
    assert page.texts("#columns div") == ["edge/gateway", *outside]
    page.fill("search", "PROM")
    assert page.texts("#rows div") == ["monitoring/prometheus", *outside]


def test_names_stay_text(show):
    names = ["<script><!--", "<img src=x onerror=alert(1)>", "\"'&amp;@DATA@@SCRIPT@ é"]
    workloads = {f"<b>ns/{name}": {"labels": {"app": "x"}} for name in names}
    metadata = {"name": "</script><h1>policy", "namespace": "<b>ns"}
    policy = {
        "apiVersion": "networking.k8s.io/v1",
        "kind": "NetworkPolicy",
        "metadata": metadata,
        "spec": {},
    }
    page = show("-", json.dumps({"workloads": workloads}) + "\n---\n" + json.dumps(policy))
    assert set(workloads) < set(page.texts("#rows div"))
    page.click(*locate(page, *list(workloads)[:2]))
    assert metadata["name"] in page.texts("#why")[0]
    assert page.texts("#from option") == ["All", "<b>ns"]
    assert [len(page.texts(tag)) for tag in ("img", "h1", "script")] == [0, 1, 2]


def test_an_input_without_workloads_says_so(show):
    assert show("-", "tiers: {a: {order: 1}}").evaluate("!byId('nothing').hidden")


def test_a_thousand_workloads_scroll_and_agree_with_can_reach(calicogen, show):
    cluster = run(sys.executable, TOOLS / "make_cluster.py", 5400, 1000).stdout
    page = show("-", cluster)
    assert int(page.texts("#summary")[0].split()[0].replace(",", "")) >= 1000
    page.fill("port", "tcp/9090")
    page.evaluate(
        "byId('scroller').scrollTo(9000, 9000); new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
    )
    rows, columns = page.texts("#rows div"), page.texts("#columns div")
    assert len(rows) < 100
    assert "payments-prod-0/web-0" not in rows
    pairs = [(row, column) for row in rows[2:10] for column in columns[2:18] if row != column]
    by_shade = {shade(page, *pair): pair for pair in pairs}
    for colour, verdict, status in [("allowed", "Allowed", 0), ("denied", "Denied", 1)]:
        page.click(*locate(page, *by_shade[colour]))
        assert page.texts("#why .verdict") == [f"{verdict} tcp/9090"]
        question = [
            "--from",
            by_shade[colour][0],
            "--to",
            by_shade[colour][1],
            "--port",
            "tcp/9090",
        ]
        calicogen("policy", "can-reach", "-", *question, stdin=cluster, status=status)
