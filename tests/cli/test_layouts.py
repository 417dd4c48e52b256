"""`validate` on the folders in tests/cases/layouts, which are shaped like public repositories."""

import re
import shlex
import shutil

import pytest
import yaml

from support.cases import CASES, documents

LAYOUTS = CASES / "layouts"


def places(calicogen, layout):
    found = calicogen.diagnostics(".", cwd=LAYOUTS / layout)
    return [(each["severity"], each["code"], each["file"], each["line"]) for each in found]


def imported(calicogen, layout):
    return yaml.safe_load(calicogen("import", ".", cwd=LAYOUTS / layout).stdout)


@pytest.mark.parametrize(
    ("layout", "chart"),
    [
        ("vendored-chart", "charts/cache"),
        ("chart-with-comment", "charts/queue"),
        ("template-that-mentions-calico", "charts/dns"),
    ],
)
def test_templates_are_passed_over_and_the_rest_is_checked(calicogen, layout, chart, tmp_path):
    said = calicogen("validate", ".", cwd=LAYOUTS / layout).stderr
    assert f"in ./{chart}/templates; " in said
    assert f"`helm template ./{chart} | calicogen validate -`" in said
    assert "no findings in 1 resource" in said

    shutil.copytree(LAYOUTS / layout, tmp_path / "copy")
    installation = tmp_path / "copy/calico/installation.yaml"
    installation.write_text(installation.read_text().replace("VXLAN", "VXLAM"))
    assert "calico/installation.yaml:9" in calicogen("validate", tmp_path, status=1).stderr


@pytest.mark.parametrize(
    "layout",
    [
        "foreign-cluster-key",
        "import-drops-calico-kinds",
        "operator-values-as-inventory",
        "operator-values-in-camel-case",
    ],
)
def test_a_valid_layout_is_checked_and_has_no_finding(calicogen, layout):
    assert "no findings in " in calicogen("validate", ".", cwd=LAYOUTS / layout).stderr


@pytest.mark.parametrize(
    ("layout", "fields"),
    [
        (
            "operator-values-as-inventory",
            {"ipPools": [{"cidr": "10.52.0.0/16", "encapsulation": "VXLAN"}]},
        ),
        ("operator-values-in-camel-case", {"mtu": 1400}),
        (
            "operator-values-of-a-site",
            {"mtu": 8950, "ipPools": [{"cidr": "10.244.0.0/16", "encapsulation": "VXLAN"}]},
        ),
    ],
)
def test_values_become_an_inventory(calicogen, layout, fields):
    rendered = calicogen("render", "-", stdin=yaml.safe_dump(imported(calicogen, layout))).stdout
    [installation] = [each for each in documents(rendered) if each["kind"] == "Installation"]
    assert installation["spec"]["calicoNetwork"] == fields


def test_the_sections_of_values_are_checked_against_each_other(calicogen):
    assert places(calicogen, "operator-values-of-a-site") == [
        ("warning", "mtu-leaves-no-room", "./values.yaml", 6)
    ]


def test_a_misplaced_value_is_a_warning(calicogen):
    assert places(calicogen, "operator-values-passed-over") == [
        ("warning", "unused-chart-value", "./values.yaml", 6)
    ]


def test_the_operators_refusal_stands_at_the_line_in_a_helm_release(calicogen):
    [(severity, _, file, line)] = places(calicogen, "flux-helmrelease")
    assert (severity, file, line) == ("error", "./helmrelease.yaml", 20)
    refused = calicogen("import", ".", cwd=LAYOUTS / "flux-helmrelease", status=1)
    assert "helmrelease.yaml:20" in refused.stderr
    assert refused.stdout == ""


@pytest.mark.parametrize("output", ["text", "json", "github", "sarif"])
def test_a_run_that_checked_nothing_says_so(calicogen, output):
    folder = LAYOUTS / "remote-base-with-json-patch"
    said = calicogen("validate", ".", "-o", output, cwd=folder).stderr
    assert "nothing was checked" in said
    assert "no findings" not in said
    assert output == "json" or "`kustomize build ./calico | calicogen validate -`" in said


def test_two_clusters_get_one_error_with_the_command_that_checks_them(calicogen):
    folder = LAYOUTS / "two-clusters"
    [error] = calicogen.diagnostics(".", cwd=folder)
    [command] = re.findall(r"`calicogen (validate --each .*?)`", error["help"])
    assert calicogen(*shlex.split(command), cwd=folder).stderr.splitlines() == [
        f"note: ./clusters/{name}: no findings in 1 resource for Calico 3.33"
        for name in ["east", "west"]
    ]


def test_every_kind_comes_back_from_an_import(calicogen):
    layout = "import-drops-calico-kinds"
    rendered = calicogen("render", "-", stdin=yaml.safe_dump(imported(calicogen, layout))).stdout
    written = [yaml.safe_load(path.read_text()) for path in (LAYOUTS / layout).iterdir()]
    assert {each["kind"]: each.get("spec") or {} for each in documents(rendered)} == {
        each["kind"]: each.get("spec") or {} for each in written
    }


def test_text_shows_a_few_of_one_code_and_json_all(calicogen, tmp_path):
    peers = (LAYOUTS / "storage-group-throughout/peers.yaml").read_text()
    for number in range(50):
        (tmp_path / f"{number:02}.yaml").write_text(
            peers.replace("rack", f"row{number}-rack").replace("192.0.2.", f"10.0.{number}.")
        )
    said = calicogen("validate", ".", cwd=tmp_path).stderr
    assert said.count("warning[internal-api-group]") == 3
    assert "147 more warnings of `internal-api-group`" in said
    assert len(calicogen.diagnostics(tmp_path)) == 150


def test_the_redundant_rule_is_the_one_to_remove(calicogen):
    [found] = calicogen.diagnostics(LAYOUTS / "redundant-narrow-allow")
    assert found["path"].startswith("spec.egress[2]")
    assert "remove this rule" in found["help"]
