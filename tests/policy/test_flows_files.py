"""The forms of a flows file, and what is said of one that cannot be used."""

import itertools
import json
import sys

import pytest

from support.machine import ROOT, TOOLS, run
from whisker import answer, deployment, flow, lines

WEB, API = deployment("shop/web"), deployment("shop/api")
FLOWS = [flow(WEB, API), flow(WEB, API, "udp/81"), flow(API, WEB, "tcp/82")]
GOOD = lines(*FLOWS[:2])


@pytest.mark.parametrize(
    "content",
    [
        lines(*FLOWS).encode(),
        lines(*FLOWS).replace("\n", "\r\n\r\n").encode(),
        "".join(f"data: {json.dumps(one)}\n\n" for one in FLOWS).encode(),
        (answer(FLOWS[0]) + '{"total":{},"items":null}' + answer(*FLOWS[1:])).encode(),
        json.dumps(FLOWS, indent=2).encode(),
        answer(*FLOWS).encode("utf-8-sig"),
        answer(*FLOWS).encode("utf-16"),
    ],
    ids=["lines", "crlf", "events", "several-answers", "list", "bom", "utf-16"],
)
def test_every_form_says_the_same(calicogen, tmp_path, content):
    (tmp_path / "flows").write_bytes(content)
    expected = calicogen("policy", "suggest", "--flows", "-", stdin=answer(*FLOWS)).stdout
    assert "81/UDP" in expected
    assert calicogen("policy", "suggest", "--flows", tmp_path / "flows").stdout == expected


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (GOOD + lines(FLOWS[2])[:90], "flows:3:90: the file is cut off"),
        (GOOD + lines(FLOWS[2])[:90] + "\n" + GOOD, "flows:4:1: this is not the JSON"),
        (answer(*FLOWS)[:-3], "the file is cut off"),
        (GOOD + '{"flow": {"verdict": "FORWARDED"}}', "flows:3:34: this is not a flow"),
        ('{"kind": "List",\n "items": [{"kind": "Pod"}]}', "it has no `source_name`"),
        ("<html><body>502 Bad Gateway", "flows:1:1: this is not the JSON"),
        ("source,destination\na,b\n", "flows:1:1: this is not the JSON"),
        ('{"error":"Internal Server Error"}', "Whisker answered with an error: `Internal Server"),
        (GOOD + lines(flow(WEB, API, "tcp/70000")), "`70000` is not a port"),
        (GOOD + lines(flow(WEB, API, "quic/1")), "`quic` is not a protocol"),
        (GOOD + lines(flow(WEB, API, action="Maybe")), "expected `Allow` or `Deny`"),
        (GOOD + lines(flow(WEB, API, packets_in=-1)), "`-1` is not a count"),
        (GOOD + lines(flow(WEB, API, dest_labels="app")), "the label `app` has no `=`"),
        (GOOD + lines(flow(WEB, API, dest_namespace="a\n}")), "cannot be the name of a namespace"),
        ("[" * 100_000, "flows:1:128: "),
        ("", "flows has no flows"),
        ('{"total":{"totalPages":0},"items":null}', "flows has no flows"),
    ],
    ids=itertools.count(),
)
def test_a_bad_file_is_refused_with_its_place(calicogen, tmp_path, content, said):
    (tmp_path / "flows").write_text(content)
    for command in (["suggest"], ["diff", "--after", ROOT / "examples/shop.yml"]):
        done = calicogen("policy", *command, "--flows", "flows", cwd=tmp_path, status=2)
        assert said in done.stderr
        assert done.stdout == ""


def test_a_missing_file_or_a_folder_is_named(calicogen, tmp_path):
    for path in (tmp_path / "none.json", tmp_path):
        said = calicogen("policy", "suggest", "--flows", path, status=2).stderr
        assert f"cannot read {path}" in said


def test_standard_input_is_read_once(calicogen):
    for command in (["suggest", "-"], ["diff", "--after", "-"]):
        assert "standard input" in calicogen("policy", *command, "--flows", "-", status=2).stderr


def test_the_operations_take_flows_as_text_or_as_data(calicogen):
    results = [
        calicogen.call("policy_suggest", flows=flows)["result"]
        for flows in (lines(*FLOWS), FLOWS, {"items": FLOWS})
    ]
    assert results[0] == results[1] == results[2]
    assert "shop/web" in results[0]["inventory"]["network_policies"]
    assert "<flows>:3:" in calicogen.call("policy_suggest", flows=GOOD + "{")["error"]
    assert calicogen.call("policy_suggest")["error"] == "the request has no `flows`"


def test_the_benchmarks_flows_are_all_allowed(calicogen, tmp_path):
    flows = tmp_path / "flows.json"
    flows.write_text(run(sys.executable, TOOLS / "make_flows.py", 2000).stdout)
    suggested = calicogen("policy", "suggest", "--flows", flows, "--enforce").stdout
    calicogen("policy", "diff", "--flows", flows, "--after", "-", stdin=suggested)
