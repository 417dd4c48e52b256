"""Every command names what it passes over in a folder, and why."""

import json
import os

import pytest

from support.cases import CASES
from support.layers import write_tree

FOLDERS = CASES / "unread"
COMMANDS = ["render", "validate", "import", "images", "policy map", "policy tables"]


@pytest.mark.parametrize(
    ("case", "file", "code"),
    [
        ("brokenjson", "deny.json", "yaml-syntax"),
        ("comment", "deny.json", "yaml-syntax"),
        ("typo", "deny.yml", "unknown-key"),
        ("multidoc", "a.yml", "unknown-key"),
    ],
)
def test_a_broken_file_of_ours_is_an_error(calicogen, case, file, code):
    [error] = [
        each for each in calicogen.diagnostics(FOLDERS / case) if each["severity"] == "error"
    ]
    assert (error["file"], error["code"]) == (str(FOLDERS / case / file), code)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_note_names_the_file_and_the_reason(calicogen, command):
    said = calicogen(*command.split(), FOLDERS / "empty").stderr
    assert f"note: passed over 1 file\n  {FOLDERS / 'empty' / 'deny.yml'}: it is empty\n" in said


def test_a_charts_values_move_no_policy(calicogen):
    done = calicogen("render", FOLDERS / "ns")
    assert "namespace: default" in done.stdout
    assert "values.yaml: " in done.stderr


@pytest.fixture
def crowded(tmp_path):
    """A folder, and the category of each entry that is passed over in it."""
    files = {f"other-{number}.yml": ("replicas: 2", "foreign") for number in range(6)} | {
        "a.yml": ("api_server: true", None),
        "deny.yml.bak": ("tiers: [", "foreign"),
        "empty.yml": ("", "unread"),
        "config.yml": ("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}", "other-kind"),
        "README.md": ("", "not-an-input"),
    }
    for name, (text, _) in files.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "policies").symlink_to("unmounted")
    (tmp_path / ".#a.yml").symlink_to("an editor's lock")
    os.mkfifo(tmp_path / "pipe.yml")
    others = {"policies": "unread", ".#a.yml": "not-an-input", "pipe.yml": "unread"}
    return tmp_path, {name: category for name, (_, category) in files.items() if category} | others


def categories(text):
    return {
        os.path.basename(each["file"]): each["category"] for each in json.loads(text)["passed_over"]
    }


def test_the_summary_starts_with_what_might_be_ours(calicogen, crowded):
    lines = calicogen("render", crowded[0]).stderr.splitlines()
    assert lines[0] == "note: passed over 1 manifest of other kinds and 10 files"
    assert lines[1].endswith("empty.yml: it is empty")
    assert lines[6:] == ["  and 6 more; `--passed-over list` names all"]


@pytest.mark.parametrize("command", ["render", "validate", "images"])
def test_all_can_be_listed(calicogen, crowded, command):
    folder, wanted = crowded
    listed = calicogen(command, folder, "--passed-over", "list").stderr
    assert [name for name in wanted if f"  {folder / name}:" not in listed] == []
    said = calicogen(command, folder, "--passed-over", "json").stderr
    assert categories(said.splitlines()[0]) == wanted


def test_validate_has_them_in_its_json(calicogen, crowded):
    folder, wanted = crowded
    inputs = {name: category for name, category in wanted.items() if category != "not-an-input"}
    assert categories(calicogen("validate", folder, "-o", "json").stdout) == inputs
    assert (
        categories(calicogen("validate", folder, "-o", "json", "--passed-over", "list").stdout)
        == wanted
    )


POLICY = "network_policies:\n  web: {selector: {app: web}, ingress: [{action: Allow}]}\n"
AMBIGUOUS = "warning[ambiguous-file]"


def with_a_policy(folder, files):
    return write_tree(folder, {"p.yml": POLICY} | files)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("main.yml", "namespace: shop"),
        ("fleet.yml", "name: prod"),
        ("z.json", '[{"name": "a", "namespace": "shop"}]'),
    ],
)
def test_a_file_that_would_change_the_result_is_a_warning(calicogen, tmp_path, command, name, text):
    assert AMBIGUOUS in calicogen(*command.split(), with_a_policy(tmp_path, {name: text})).stderr


@pytest.mark.parametrize(
    "files",
    [
        {"values-cluster.yaml": "namespace: shop"},
        {"app/Chart.yaml": "name: app", "app/prod.yaml": "namespace: shop"},
        {"kustomization.yaml": "patches: [{path: ./prod.yaml}]", "prod.yaml": "namespace: shop"},
        {"main.yml": "name: prod", "settings.yml": "name: site"},
        {"main.yml": "namespace: default"},
        {"main.yml": "namespace: shop", "settings.yml": "namespace: team"},
        {"main.yml": "namespace: shop", "p.yml": POLICY.replace("  web:", "  team/web:")},
        {"tasks.yml": "[{name: a}, {name: b, debug: {}}]"},
    ],
)
def test_a_file_of_no_consequence_is_only_named(calicogen, tmp_path, files):
    done = calicogen("validate", with_a_policy(tmp_path, files), "--deny-warnings", "-o", "json")
    assert set(categories(done.stdout).values()) == {"foreign"}


@pytest.mark.parametrize(
    "files",
    [
        {"cluster-values.yml": "namespace: shop"},
        {"z.yml": "checks: {}\nnamespace: shop"},
        {"main.yml": "# calicogen\nnamespace: shop"},
    ],
)
def test_settings_that_are_clearly_ours_are_read(calicogen, tmp_path, files):
    assert "namespace: shop" in calicogen("render", with_a_policy(tmp_path, files)).stdout


def test_a_file_that_is_found_and_named_counts_as_named(calicogen, tmp_path):
    with_a_policy(tmp_path, {"main.yml": "namespace: shop"})
    done = calicogen("render", tmp_path, f"{tmp_path}/./main.yml")
    assert "namespace: shop" in done.stdout
    assert "main.yml" not in done.stderr


def test_an_empty_subfolder_is_unread(calicogen, tmp_path):
    with_a_policy(tmp_path, {"kept/.gitkeep": ""})
    (tmp_path / "policies").mkdir()
    (tmp_path / ".cache").mkdir()
    done = calicogen("validate", tmp_path, "-o", "json")
    assert categories(done.stdout) == {"policies": "unread"}


def test_a_known_check_with_a_wrong_level_is_an_error(calicogen, tmp_path):
    with_a_policy(tmp_path, {"z.yml": "checks: {unknown-field: warn}"})
    assert "[invalid-value]" in calicogen("validate", tmp_path, status=1).stderr


@pytest.mark.parametrize("detail", ["summary", "list"])
def test_a_file_that_may_be_cut_off_is_said_to_be_read(calicogen, tmp_path, detail):
    with_a_policy(tmp_path, {"z.yml": "tiers: {t: {order: 1}}\nip_pools:\n"})
    said = calicogen("render", tmp_path, "--passed-over", detail).stderr
    assert "read 1 file that may be cut off" in said
    assert "passed over" not in said
