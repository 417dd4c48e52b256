"""Inputs on their way to a cluster: none that was not read leads to a prune, and none shows raw."""

import json
import re

import pytest

from cluster.site_under_test import V3
from support.cases import CASES

FOLDERS = CASES / "unread"
GUARD = "guard-unread-input"
DENY = "GlobalNetworkPolicy/deny-db"


@pytest.fixture
def applied(example):
    """The shared cluster, with the folder `good` applied."""
    example.run("apply", FOLDERS / "good", "--prune")
    yield example
    example.run("apply", FOLDERS / "good", "--absent")


def assert_intact(site):
    assert site.changes("diff", FOLDERS / "good", "--prune") == {}


def test_a_file_that_was_not_read_stops_a_prune(applied):
    files = {"brokenjson": "deny.json", "comment": "deny.json", "typo": "deny.yml"}
    for case, file in (files | {"empty": "deny.yml", "multidoc": "a.yml"}).items():
        said = applied.run("apply", FOLDERS / case, "--prune", status=1).stderr
        assert f"[{GUARD}]" in said
        assert str(FOLDERS / case / file) in said
    assert_intact(applied)


def test_only_allow_lifts_the_guard(applied, tmp_path):
    empty, checks = FOLDERS / "empty", tmp_path / "checks.yml"
    checks.write_text(f"checks: {{{GUARD}: off}}")
    for flags in (["--ignore", GUARD], [checks], ["--dry-run"], ["--allow", "prune-all"]):
        assert f"[{GUARD}]" in applied.run("apply", empty, "--prune", *flags, status=1).stderr
    applied.run("apply", FOLDERS / "typo", "--prune", "--ignore", "unknown-key", status=1)
    shown = applied.run("diff", empty, "--prune", "-o", "json", status=1)
    assert f"[{GUARD}]" in shown.stderr
    result = json.loads(shown.stdout)
    assert [each["resource"] for each in result["objects"]] == [DENY]
    assert result["passed_over"][0]["file"] == str(empty / "deny.yml")
    assert applied.changes("apply", empty) == {}
    assert_intact(applied)
    assert applied.changes("apply", empty, "--prune", "--allow", "unread-input") == {DENY: "delete"}


def test_an_empty_item_or_folder_stops_a_prune(applied, tmp_path):
    kept = (FOLDERS / "good" / "a.yml").read_text()
    request = {"kubeconfig": str(applied.server.kubeconfig), "prune": True}
    for op, item in [("apply", ""), ("apply", None), ("apply", "# gone\n"), ("diff", "")]:
        answer = applied.calicogen.call(op, inventory=[kept, item], **request)
        [error] = [each for each in answer["diagnostics"] if each["severity"] == "error"]
        assert (answer["ok"], error["code"], error["file"]) == (False, GUARD, "<inventory[1]>")
    assert applied.calicogen.call("diff", inventory=[kept, {}], **request)["ok"]
    said = applied.run("apply", FOLDERS / "good" / "a.yml", tmp_path, "--prune", status=1).stderr
    assert f"[{GUARD}]" in said
    assert_intact(applied)


def test_an_ambiguous_file_stops_every_write(example, tmp_path):
    (tmp_path / "a.yml").write_text((FOLDERS / "ns" / "a.yml").read_text())
    (tmp_path / "main.yml").write_text("namespace: shop")
    for flags in ([], ["--absent"], ["--ignore", "ambiguous-file"]):
        example.assert_refused("apply", tmp_path, GUARD, *flags)
    example.run("apply", tmp_path, "--dry-run", "--allow", "unread-input")


def test_a_charts_values_neither_move_a_policy_nor_stop_a_prune(applied):
    assert applied.changes("apply", FOLDERS / "ns", "--prune") == {}
    assert applied.server.get(V3, "NetworkPolicy", "web", "default")


@pytest.mark.parametrize(
    "mistake",
    [
        {"stringdata": {"a": "S3cret"}},
        {"stringData": {"a": "b", "S3cret": None}},
        {"spec": {"data": ["S3cret"]}},
        {"data": {"a": "S3cret is no base64"}},
        {"kind": "secret", "stringData": {"a": "S3cret"}},
    ],
)
def test_a_diff_hides_a_secret_whatever_is_wrong_with_it(example, own, mistake):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a", "namespace": own}}
    for output in ("text", "json"):
        done = example.run("diff", {"manifests": [secret | mistake]}, "-o", output, status=None)
        assert done.returncode
        assert "S3cret" not in done.stdout + done.stderr


def test_names_and_values_reach_no_terminal_raw(example, own):
    evil = "\x1b[2J\x9b\u202e\n::warning::x"
    metadata = {"name": own + evil, "annotations": {"a": evil}}
    role = {
        "apiVersion": "rbac.authorization.k8s.io/v1",
        "kind": "ClusterRole",
        "metadata": metadata,
    }
    inventory = {"name": own, "manifests": [role]}
    # The last two read the name from the cluster.
    runs = [
        ("diff", inventory),
        ("apply", inventory),
        ("status", {"name": own, "manifests": [role | {"rules": [{}]}]}),
    ]
    runs += [(command, {"name": own}, "--absent") for command in ("diff", "apply")]
    for arguments in runs:
        done = example.run(*arguments, status=None)
        said = done.stdout + done.stderr
        assert "\\n::warning::x" in said, arguments
        assert not re.search("[\x1b\x9b\u202e]|^\\S{,6}:warning", said, re.MULTILINE), said
