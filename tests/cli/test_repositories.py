"""`validate` on whole repositories: several clusters, other tools' files, and very many files."""

import json
import re
import shlex

import pytest

from support.layers import write_tree
from support.machine import TOOLS, run


def installation(cidr):
    return (
        "apiVersion: operator.tigera.io/v1\nkind: Installation\nmetadata:\n  name: default\n"
        f"spec: {{calicoNetwork: {{ipPools: [{{cidr: {cidr}}}]}}}}\n"
    )


def pool(name, spec):
    return (
        f"apiVersion: projectcalico.org/v3\nkind: IPPool\nmetadata:\n  name: {name}\nspec: {spec}\n"
    )


GOOD = installation("10.52.0.0/16")
BAD = installation("10.52.0.0/33")
PATCH = pool("pods", "{natOutgoing: true}")


@pytest.fixture
def validate(calicogen, tmp_path):
    """Adds files to a folder, and gives what `validate` says there."""

    def validate(files, *arguments, status=0):
        write_tree(tmp_path, files)
        return calicogen("validate", *(arguments or "."), cwd=tmp_path, status=status).stderr

    return validate


@pytest.mark.parametrize(
    ("glob", "status"),
    [
        *((glob, 0) for glob in ["old", "old/", "./a/old", "a/*", "**/x.yaml", "x.*", "a/old/**"]),
        *((glob, 1) for glob in ["./old", "ol", "a/*.yaml"]),
    ],
)
def test_exclude(validate, glob, status):
    validate({"b.yaml": GOOD, "a/old/x.yaml": PATCH}, ".", "--exclude", glob, status=status)


def test_exclude_repeats_holds_for_render_and_spares_what_is_named(calicogen, validate, tmp_path):
    flags = ["--exclude", "x.yaml", "--exclude", "y.yaml"]
    validate({"a.yaml": GOOD, "x.yaml": PATCH, "y.yaml": PATCH}, ".", *flags)
    done = calicogen("render", ".", *flags, "--passed-over", "list", cwd=tmp_path)
    assert "./x.yaml: it is excluded" in done.stderr
    validate({}, "x.yaml", *flags, status=1)
    assert "--exclude" in validate({}, ".", "--exclude", "a**b", status=2)


def test_each_reports_every_cluster(calicogen, validate, tmp_path):
    files = {"a/i.yaml": BAD, "b/i.yaml": GOOD, "c/i.yaml": BAD}
    assert "b: no findings in 1 resource" in validate(files, "--each", *"abc", status=1)
    found = calicogen.diagnostics("--each", *"abc", cwd=tmp_path)
    assert [each["file"] for each in found] == ["a/i.yaml", "c/i.yaml"]


def test_the_named_command_separates_every_alternative(validate):
    names = ["base/aws", "base/metal", "sites/eu/a/i", "sites/eu/b/i", "sites/us/i"]
    files = {f"{name}.yaml": installation(f"10.{n}.0.0/16") for n, name in enumerate(names)}
    [command] = re.findall(r"`calicogen validate (--each .*?)`", validate(files, status=1))
    assert validate({}, *shlex.split(command)).count("no findings") == len(names)


def test_one_clusters_values_are_not_set_against_anothers_pools(validate):
    values = "installation: {calicoNetwork: {ipPools: [{cidr: 10.52.0.0/16}]}}"
    files = {"east/values.yaml": values, "west/values.yaml": values.replace("52", "53")}
    more = pool("more", "{cidr: 10.52.0.0/17, natOutgoing: true}")
    validate(files | {"west/pool.yaml": more})
    validate({"east/pool.yaml": more.replace("more", "own").replace(".0.0/", ".128.0/")}, status=1)


@pytest.mark.parametrize(
    ("files", "note"),
    [
        (
            {"kustomization.yaml": "patches:\n- path: o/p.yaml\n", "o/p.yaml": PATCH},
            "`kustomize build . | calicogen validate -`",
        ),
        (
            {"kustomization.yaml": "patchesStrategicMerge:\n  - q\n# - p.yaml\n", "p.yaml": PATCH},
            "`kustomize build . | calicogen validate -`",
        ),
        ({"x/pool-patch.yaml": PATCH}, "1 patch file in ./x"),
        ({"x/p.yaml": "{% if a %}\n" + PATCH + "{% endif %}\n"}, "1 template in ./x"),
        ({"x/calico.yaml.j2": BAD}, "1 template in ./x"),
        ({"x/templates/a.yaml": "a: {{ .Values.a }}\n"}, "`helm template ./x | "),
        ({"x/t.yaml": "- k8s:\n    definition:\n" + re.sub("(?m)^", " " * 6, BAD)}, "1 embedded"),
    ],
)
def test_what_another_tool_must_finish_gets_a_note(validate, files, note):
    said = validate(files)
    assert note in said
    assert "nothing was checked" in said
    assert "no findings in 1 resource" in validate({"installation.yaml": GOOD})


def test_a_patch_still_stops_a_rendering(calicogen, validate, tmp_path):
    validate({"kustomization.yaml": "patches:\n- path: p.yaml\n", "p.yaml": PATCH})
    assert "missing-field" in calicogen("render", tmp_path, status=1).stderr


def test_a_broken_manifest_of_ours_still_fails(validate):
    assert "yaml-syntax" in validate({"i.yaml": GOOD.replace("]", "")}, status=1)


def test_other_tools_files_alone_fail_no_check(calicogen, validate, tmp_path):
    assert "no-input" in validate({"empty.yml": ""}, status=1)
    assert "nothing was checked" in validate({"compose.yml": "services: {web: {image: a}}\n"})
    assert "no-input" in validate({}, ".", "-", status=1)
    assert "no-input" in calicogen("render", tmp_path, status=1).stderr


def test_a_private_key_in_quoted_values_is_not_shown(validate):
    values = "installation: {calicoNetwork: {bgp: Enable}}\ncerts: {node: {key: hunter2}}\n"
    chart = (
        "apiVersion: helm.cattle.io/v1\nkind: HelmChart\nmetadata: {name: calico}\n"
        f"spec:\n  chart: tigera-operator\n  valuesContent: {json.dumps(values)}\n"
    )
    said = validate({"chart.yaml": chart}, status=1)
    assert "unknown-value" in said
    assert "hunter2" not in said


def test_workloads_alone_are_nothing_of_calicos(validate):
    said = validate({"n.yaml": "{apiVersion: v1, kind: Namespace, metadata: {name: a}}"})
    assert "nothing was checked" in said


@pytest.mark.parametrize(("tag", "version"), [("v1.28.5", "3.24"), ("v1.32.3", "3.27")])
def test_the_operators_image_names_an_older_release(validate, tag, version):
    operator = {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": "tigera-operator"},
        "spec": {"template": {"spec": {"containers": [{"image": f"tigera/operator:{tag}"}]}}},
    }
    said = validate({"operator.json": json.dumps(operator), "i.yaml": GOOD})
    assert (
        f"Calico {version} is older than every supported release, so it is checked as 3.29" in said
    )
    assert "\n1 warning; " in said


def test_an_older_release_is_checked_and_has_no_images(calicogen):
    [found] = calicogen.diagnostics("-", "--release", "v3.26.1", stdin=GOOD)
    assert found["code"] == "older-release"
    assert "older than the oldest" in calicogen("images", "--release", "3.26", status=1).stderr


def test_nothing_of_ours_is_lost_among_very_many_files(calicogen, validate, tmp_path):
    run(TOOLS / "make_repository.py", tmp_path, "workloads", 1400, 1)
    service = "apiVersion: v1\nkind: Service\nmetadata:\n  name: {}\n  namespace: {}\n".format
    faults = {
        "z/inventory.yaml": "tiers: {a: {order: first}}\n",
        "z/misspelt.yaml": "global_network_polices:\n  a: {selector: all()}\n",
        "z/pool.json": json.dumps({"ip_pools": {"a": {"cidr": "10.0.0.0/33"}}}),
        "z/values.yaml": "kubernetesServiceEndpoint:\n  host: https://api\n",
    }
    others = {"z/near.yaml": service("a", "team-0"), "z/far.yaml": service("b", "elsewhere")}
    validate(faults | others, status=1)
    result = json.loads(calicogen("validate", ".", "-o", "json", cwd=tmp_path, status=1).stdout)
    assert {each["file"][2:] for each in result["diagnostics"]} == set(faults)
    unparsed = {each["file"][2:] for each in result["passed_over"] if each["line"] is None}
    assert unparsed & set(others) == {"z/far.yaml"}
