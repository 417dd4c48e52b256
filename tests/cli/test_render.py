"""`render` and `validate` as a shell meets them."""

import json
import os
import pty
import select
import stat
import subprocess

import pytest

from support.cases import documents, render_cases
from support.layers import read_tree
from support.machine import ROOT, TOOLS, run, wait_for

EXAMPLE = ROOT / "examples" / "cluster.yml"
BROKEN = "tiers:\n  security: {order: first}\n"
SECRET = (
    "manifests:\n"
    "  - {apiVersion: v1, kind: Secret, metadata: {name: bgp, namespace: a}, stringData: {a: b}}\n"
)


@pytest.mark.parametrize("case", render_cases(), ids=str)
def test_recorded_files_and_warnings(calicogen, case, tmp_path):
    out = tmp_path / "out"
    if "error" in case.expected:
        done = calicogen("render", case.path, "--out-dir", out, status=1)
        assert f"{case.path}:" in done.stderr
        assert not done.stdout
        assert not out.exists()
        return
    calicogen("render", case.path, "--out-dir", out)
    written = {name: documents(text) for name, text in read_tree(out).items()}
    assert written == {f"{key}.yml": [each] for key, each in case.expected["documents"].items()}
    layers = [found["layer"] for found in calicogen.diagnostics(case.path)]
    assert layers.count("input") == case.expected["warnings"]


def test_json_is_a_list_of_the_same_documents(calicogen):
    items = documents(calicogen("render", EXAMPLE).stdout)
    listed = json.loads(calicogen("render", EXAMPLE, "-o", "json").stdout)
    assert listed == {"apiVersion": "v1", "kind": "List", "items": items}


def test_a_folder_merges_in_path_order(calicogen, tmp_path):
    folder = tmp_path / "my cluster"
    (folder / "b").mkdir(parents=True)
    (folder / ".git").mkdir()
    (folder / "a.yml").write_text("tiers: {security: {order: 1, default_action: Pass}}")
    (folder / "b" / "site.JSON").write_text('{"tiers": {"security": {"order": 2}}}')
    (folder / "b" / "loop").symlink_to(folder)
    (folder / ".git" / "z.yml").write_text(BROKEN)
    (folder / "values.yaml").write_text("replicas: 3")
    done = calicogen("render", folder)
    assert documents(done.stdout)[0]["spec"] == {"order": 2, "defaultAction": "Pass"}
    assert "passed over 1 file" in done.stderr


def test_exit_status(calicogen, tmp_path):
    assert "cannot read" in calicogen("validate", tmp_path / "absent.yml", status=2).stderr
    assert "no-input" in calicogen("validate", "-", status=1).stderr
    calicogen("validate", "-", stdin=BROKEN, status=1)
    calicogen("validate", "-", "--ignore", "wrong-type", stdin=BROKEN)
    assert "wrong-type" in calicogen("validate", "-", "--ignore", "wrong-typ", status=2).stderr
    calicogen("validate", "-", stdin="whisker: true")
    calicogen("validate", "-", "--deny-warnings", stdin="whisker: true", status=1)
    calicogen("validate", "-", "--release", "2.6", status=2)
    assert "no-input" in calicogen("validate", "-", "--release", "3.26", status=1).stderr


def test_flags_override_the_inventory(calicogen):
    inventory = "version: '3.29'\ngoldmane: true\n"
    calicogen("validate", "-", stdin=inventory, status=1)
    calicogen("validate", "-", "--release", "v3.30.1", stdin=inventory)
    calicogen("validate", EXAMPLE, "--pod-cidr", "10.0.0.0/16", status=1)
    calicogen("validate", EXAMPLE, "--pod-cidr", "10.0.0.0/16", "--pod-cidr", "10.48.0.0/12")


def test_colour_on_terminals_only(calicogen, tmp_path):
    (tmp_path / "in.yml").write_text(BROKEN)
    plain = {"TERM": "xterm", "PATH": os.environ["PATH"]}
    assert "\x1b" not in calicogen("render", tmp_path / "in.yml", status=1).stderr

    def on_terminal(env):
        return calicogen.on_a_terminal("render", tmp_path / "in.yml", env=env)[1]

    assert "\x1b[" in on_terminal(plain)
    assert "\x1b[" not in on_terminal({**plain, "NO_COLOR": "1"})


def test_validate_counts_a_kubernetes_policy_as_checked(calicogen):
    manifests = (
        "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: a, namespace: a},"
        " spec: {podSelector: {}}}\n---\n{apiVersion: v1, kind: LimitRange, metadata: {name: a}}\n"
    )
    assert calicogen("validate", "-", stdin=manifests).stderr.splitlines() == [
        "note: passed over 1 manifest of other kinds",
        "note: no findings in 1 resource for Calico 3.33",
    ]


def test_long_work_shows_progress_only_on_a_terminal(calicogen):
    """The work lasts as long as standard input, its second cluster, stays open."""
    command = [calicogen, "validate", "--each", EXAMPLE, "-"]
    options = {"stdin": subprocess.PIPE, "env": {"TERM": "xterm"}}
    (screen, terminal), drawn = pty.openpty(), bytearray()

    def is_shown():
        while select.select([screen], [], [], 0)[0]:
            drawn.extend(os.read(screen, 1 << 16))
        return b"checking" in drawn

    with subprocess.Popen(command, stderr=subprocess.PIPE, **options) as piped:
        with subprocess.Popen(command, stderr=terminal, **options):
            wait_for("the line of progress", is_shown)
        said = piped.communicate(b"api_server: true")[1]
    os.close(screen)
    os.close(terminal)
    assert said.count(b"no findings") == 2
    assert b"checking" not in said


def test_a_closed_pipe_ends_quietly(calicogen, tmp_path):
    large = tmp_path / "large.yml"
    large.write_text(run(TOOLS / "make_inventory.py", 500).stdout)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([calicogen, "render", large], **pipes) as process:
        assert process.stdout.read(4) == b"---\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_full_disk_is_an_error(calicogen):
    done = run("sh", "-c", '"$0" render "$1" >/dev/full', calicogen, EXAMPLE, status=2)
    assert "No space left" in done.stderr


class TestOutDir:
    def test_a_second_run_touches_nothing(self, calicogen, tmp_path):
        calicogen("render", EXAMPLE, "--out-dir", tmp_path)
        before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
        assert "0 changed" in calicogen("render", EXAMPLE, "--out-dir", tmp_path).stderr
        assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before

    def test_modes(self, calicogen, tmp_path):
        kept = tmp_path / "default-installation.yml"
        kept.write_text("old")
        kept.chmod(0o640)
        calicogen("render", EXAMPLE, "-", "--out-dir", tmp_path, stdin=SECRET)
        assert stat.S_IMODE(kept.stat().st_mode) == 0o640
        assert stat.S_IMODE((tmp_path / "a" / "bgp-secret.yml").stat().st_mode) == 0o600

    def test_nothing_is_replaced_unless_all_can_be(self, calicogen, tmp_path):
        (tmp_path / "default-installation.yml").write_text("old")
        (tmp_path / "shop" / "api-np.yml").mkdir(parents=True)
        calicogen("render", EXAMPLE, "--out-dir", tmp_path, status=2)
        assert read_tree(tmp_path) == {"default-installation.yml": b"old"}

    @pytest.mark.parametrize("name", ["../escape", "{outside}/escape"])
    def test_a_name_cannot_lead_out(self, calicogen, tmp_path, name):
        entry = {name.format(outside=tmp_path): {"nets": ["192.0.2.0/24"], "labels": {"name": "a"}}}
        inventory = json.dumps({"global_network_sets": entry})
        arguments = ("render", "-", "--out-dir", tmp_path / "out")
        calicogen(*arguments, stdin=inventory, status=1)
        done = calicogen(*arguments, "--ignore", "invalid-name", stdin=inventory, status=2)
        assert "outside" in done.stderr
        assert read_tree(tmp_path) == {}

    def test_a_link_cannot_lead_out(self, calicogen, tmp_path):
        out, elsewhere = tmp_path / "out", tmp_path / "elsewhere"
        out.mkdir()
        elsewhere.mkdir()
        (elsewhere / "victim").write_text("mine")
        (out / "shop").symlink_to(elsewhere)
        (out / "default-installation.yml").symlink_to(elsewhere / "victim")
        assert "outside" in calicogen("render", EXAMPLE, "--out-dir", out, status=2).stderr
        (out / "shop").unlink()
        calicogen("render", EXAMPLE, "--out-dir", out)
        assert read_tree(elsewhere) == {"victim": b"mine"}


@pytest.mark.parametrize("request_text", ["", "not json", '{"protocol": 9}'])
def test_call_exits_0_whenever_it_answers(calicogen, request_text):
    answer = json.loads(calicogen("call", stdin=request_text).stdout)
    assert (answer["protocol"], answer["ok"]) == (1, False)
    assert answer["error"]


def test_bash_completes_a_command(calicogen):
    script = 'source <("$0" completions bash); COMP_WORDS=(calicogen val); COMP_CWORD=1;'
    script += ' _calicogen calicogen val calicogen; echo "${COMPREPLY[@]}"'
    assert run("bash", "-c", script, calicogen).stdout == "validate\n"
