"""An operation of the protocol answers what its command prints."""

import json
import shutil

import pytest

from support.machine import ROOT

TWO_POOLS = "ip_pools:\n  a: {cidr: 10.0.0.0/16}\n  b: {cidr: 10.0.1.0/24}\n"


@pytest.fixture
def files(tmp_path):
    return shutil.copytree(ROOT / "tests/freeze/0.1.0/files", tmp_path / "files")


def test_to_json_is_what_render_prints(calicogen, files):
    printed = calicogen("render", files / "cluster.yml", "-o", "json").stdout
    inventory = (files / "cluster.yml").read_text()
    assert calicogen.call("to_json", inventory=inventory)["result"] == printed


def test_a_second_place_is_in_json_and_sarif(calicogen, tmp_path):
    path = tmp_path / "pools.yml"
    path.write_text(TWO_POOLS)
    (found,) = calicogen.diagnostics(path)
    (label,) = found["labels"]
    assert (found["line"], label["line"], label["path"]) == (3, 2, "ip_pools.a.cidr")
    assert label["file"] == str(path)
    (answered,) = calicogen.call("validate", inventory=TWO_POOLS)["diagnostics"]
    assert answered["labels"] == [label | {"file": "<inventory>"}]

    log = json.loads(calicogen("validate", path, "-o", "sarif", status=1).stdout)
    (related,) = log["runs"][0]["results"][0]["relatedLocations"]
    assert related["physicalLocation"]["region"]["startLine"] == 2
    assert related["message"]["text"] == label["message"]


def test_a_secret_is_in_no_second_place(calicogen):
    inventory = TWO_POOLS.replace("  a:", "  hunter2:")
    answer = calicogen.call("validate", inventory=inventory, secrets=["hunter2"])
    assert answer["diagnostics"][0]["labels"]
    assert "hunter2" not in json.dumps(answer)


def test_what_is_passed_over_is_named(calicogen):
    other = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}}
    answer = calicogen.call("render", inventory=[{"api_server": True}, other])
    assert [entry["reason"] for entry in answer["passed_over"]] == [
        "ConfigMap/settings is of another kind"
    ]


def test_explain_lists_the_rules_and_images_name_their_sources(calicogen):
    assert calicogen.call("explain")["result"] == calicogen("explain").stdout
    listed = json.loads(calicogen("images", "--release", "3.31.7", "-o", "json").stdout)
    assert calicogen.call("images", release="3.31.7", sources=True)["result"] == listed


def test_can_reach_suggests_a_near_name(calicogen, files):
    question = {"from": "shop/wbe", "to": "shop/db", "port": "tcp/5432"}
    answer = calicogen.call("can_reach", inventory=(files / "shop.yml").read_text(), **question)
    assert answer["error"].endswith("did you mean `shop/web`?")


def test_policy_diff_and_tables(calicogen, files):
    shop, opening = files / "shop.yml", files / "opening.yml"
    printed = calicogen("policy", "diff", shop, "--after", opening, "-o", "json", status=1).stdout
    answer = calicogen.call("policy_diff", inventory=shop.read_text(), after=opening.read_text())
    assert answer["result"] == json.loads(printed)

    def tables(form):
        return calicogen.call("policy_tables", inventory=shop.read_text(), format=form)["result"]

    assert tables("json") == json.loads(calicogen("policy", "tables", shop, "-o", "json").stdout)
    done = calicogen("policy", "tables", shop, "-o", "nft")
    (caveat,) = tables("nft")["caveats"]
    assert (tables("nft")["text"], f"note: {caveat}\n") == (done.stdout, done.stderr)


def test_validate_with_crds(calicogen, files):
    crds = files / "bundle/vendor/backups.yaml"
    invalid = (files / "bundle/backup.yml").read_text() + "nonsense: 1\n"
    expected = [
        each["message"] for each in calicogen.diagnostics("-", "--crds", crds, stdin=invalid)
    ]
    answer = calicogen.call("validate", inventory=invalid, crds=str(crds))
    assert expected
    assert [each["message"] for each in answer["diagnostics"]] == expected


def test_crds_lock_and_build_write_only_in_a_real_run(calicogen, files):
    spec, built = files / "own.yml", files / "built.yaml"
    spec.write_text("sources: {backups: {file: bundle/vendor/backups.yaml}}\n")
    steps = [
        ("crds_lock", {}, files / "own.yml.lock"),
        ("crds_build", {"out_file": str(built)}, built),
    ]
    for op, fields, path in steps:
        assert calicogen.call(op, spec=str(spec), dry_run=True, **fields)["result"]["changed"]
        assert not path.exists()
        assert calicogen.call(op, spec=str(spec), **fields)["result"]["changed"]
        assert not calicogen.call(op, spec=str(spec), **fields)["result"]["changed"]
    assert built.read_text() == calicogen("crds", "build", spec).stdout


def test_nomad_plan_and_render(calicogen, files, tmp_path):
    unpinned = files / "nomad/unpinned.yml"
    plan = calicogen.call("nomad_plan", spec=unpinned.read_text())["result"]
    assert plan["changed"]
    assert plan["addresses"] == calicogen("nomad", "plan", unpinned).stdout
    assert plan["spec"] == unpinned.read_text()

    request = {"spec": plan["spec"], "host": "nomad01", "out_dir": str(tmp_path / "root")}
    assert "no dry run" in calicogen.call("nomad_render", dry_run=True, **request)["error"]
    assert not (tmp_path / "root").exists()
    assert calicogen.call("nomad_render", **request)["result"]["changed"]
    again = calicogen(
        "nomad", "render", unpinned, "--host", "nomad01", "--out-dir", tmp_path / "root"
    )
    assert "0 changed" in again.stderr


def test_a_finding_about_a_flag_has_a_location_in_sarif(calicogen, tmp_path):
    (tmp_path / "site.yml").write_text("api_server: true\n")
    done = calicogen("validate", "site.yml", "--release", "3.99", "-o", "sarif", cwd=tmp_path)
    (result,) = json.loads(done.stdout)["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == ("site.yml", 1)
