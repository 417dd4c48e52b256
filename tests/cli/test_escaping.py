"""Users' text never acts on a terminal or a CI log, and stays exact in output for programs."""

import json
import re

import pytest
import yaml

EVIL = "a\x1b[2J\x9b\x7f\u202e\r\n::warning::x ##[error]y"
# What a terminal or a CI log would act on.
ACTS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]|^\s*::warning::|##\[", re.MULTILINE)
INVALID = {
    "network_policies": {
        f"x/{EVIL}": {EVIL: 1, "selector": f"a == '{EVIL}", "ingress": [{"action": EVIL}]}
    },
    "checks": {EVIL: "off"},
}
ROLE = {
    "apiVersion": "rbac.authorization.k8s.io/v1",
    "kind": "ClusterRole",
    "metadata": {"name": EVIL, "annotations": {"a": EVIL}},
}


def assert_harmless(done):
    said = done.stdout + done.stderr
    assert "warning" in said
    assert not ACTS.search(said), said
    # A line break of the user's own is spelled out too.
    assert not re.search(r"^\\u003a:warning::x", said, re.MULTILINE), said


@pytest.mark.parametrize(
    "command",
    ["validate", "render", "import", "images", "policy map"]
    + [f"validate -o {form}" for form in ("json", "github", "sarif")],
)
def test_diagnostics(calicogen, tmp_path, command):
    path = tmp_path / f"{EVIL}.json"
    # Bidi characters stand in the file as they are, and so in the excerpt.
    path.write_text(json.dumps(INVALID, indent=1).replace("\\u202e", "\u202e"))
    assert_harmless(calicogen(*command.split(), path, status=1))


def test_file_names_and_arguments(calicogen, tmp_path):
    assert_harmless(calicogen("validate", tmp_path / EVIL, status=2))
    assert_harmless(calicogen("validate", f"--{EVIL}", status=2))
    assert_harmless(
        calicogen("render", "-", "--out-dir", tmp_path / EVIL, stdin="api_server: true")
    )


@pytest.mark.parametrize("registry", [f"{EVIL}/", "::warning::y/"])
def test_images(calicogen, registry):
    inventory = json.dumps({"version": "3.32.1", "installation": {"registry": registry}})
    assert_harmless(calicogen("images", "-", stdin=inventory, status=None))


def test_output_for_programs_means_the_same(calicogen):
    inventory = json.dumps({"manifests": [ROLE]})
    as_yaml, as_json = (
        calicogen("render", "-", "-o", to, stdin=inventory) for to in ("yaml", "json")
    )
    assert_harmless(as_yaml)
    assert_harmless(as_json)
    assert yaml.safe_load(as_yaml.stdout) == json.loads(as_json.stdout)["items"][0] == ROLE


def test_the_messages_for_puppet_and_ansible_are_one_line_each(calicogen):
    answer = calicogen.call("validate", inventory=INVALID)
    assert any(EVIL in each["path"] for each in answer["diagnostics"])
    assert not [each for each in answer["messages"] if ACTS.search(each) or "\n" in each]
