"""The wheel's interface. tests/doors has the render cases."""

import copy
import datetime
import enum
import json
import os
import pickle
import signal
import socket
import subprocess
import sys
from collections import OrderedDict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.machine import run, wait_for
from support.manual import examples

INVALID = {"installation": {"calico_network": {"mtu": "large", "bgp": "Sometimes"}}}
WARNED = {"installation": True, "whisker": True, "checks": {"whisker-without-goldmane": "warning"}}


@pytest.fixture
def api(python_package):
    return python_package


@pytest.fixture
def site(api):
    """The folder that the wheel is installed in."""
    return Path(api.__file__).parents[1]


def labelled(labels):
    return {"tiers": {"a": {"order": 1, "labels": labels}}}


def test_an_error_carries_the_commands_diagnostics(api, calicogen):
    with pytest.raises(api.InvalidInventory) as raised:
        api.render(INVALID)

    diagnostics = raised.value.diagnostics
    printed = calicogen.diagnostics("-", stdin=json.dumps(INVALID))
    placeless = [found | {"file": None, "line": None, "column": None} for found in printed]
    assert sorted(json.loads(json.dumps(diagnostics)), key=str) == sorted(placeless, key=str)
    assert all(
        found.path == found["path"] and found.path in str(raised.value) for found in diagnostics
    )
    assert api.validate(INVALID) == diagnostics
    assert isinstance(raised.value, api.Error)


def test_an_error_crosses_processes(api):
    with pytest.raises(api.InvalidInventory) as raised:
        api.to_yaml(INVALID)
    for twin in (pickle.loads(pickle.dumps(raised.value)), copy.deepcopy(raised.value)):
        assert (twin.diagnostics, str(twin)) == (raised.value.diagnostics, str(raised.value))


def test_text_gets_a_line(api):
    (found,) = api.validate("installation:\n  calico_network:\n    mtu: large\n")
    assert found.line == 3


def test_a_warning_points_at_the_caller(api):
    with pytest.warns(api.InventoryWarning) as caught:
        assert len(api.render(WARNED)) == 2
    assert caught[0].filename == __file__
    assert caught[0].message.diagnostic.code == "whisker-without-goldmane"
    assert api.validate(WARNED, ignore=["whisker-without-goldmane"]) == []


def test_options(api):
    assert api.validate({"goldmane": True}, release="3.29")[0].severity == "error"
    (found,) = api.validate(
        {"global_network_sets": {"a": {"nets": ["hunter2"]}}}, secrets=["hunter2"]
    )
    assert "hunter2" not in f"{found} {dict(found)}"
    assert api.validate(WARNED, ignore="whisker-without-goldmane", secrets="hunter2") == []


def test_images_import_and_call(api):
    assert "quay.io/calico/node:v3.31.7" in api.images({"installation": True}, release="3.31.7")
    manifests = api.render(labelled({"team": "a"}))
    assert api.render(api.import_manifests(manifests)) == manifests
    assert api.call("version") == api.__version__


@pytest.mark.parametrize(
    "call",
    [
        lambda api: api.call("no-such-op"),
        lambda api: api.validate(None),
        lambda api: api.render({}, release=3.3),
        lambda api: api.render({}, ignore=["no-such-rule"]),
    ],
)
def test_a_request_that_cannot_run_is_no_invalid_inventory(api, call):
    with pytest.raises(api.Error) as raised:
        call(api)
    assert not isinstance(raised.value, api.InvalidInventory)


@pytest.mark.parametrize(
    ("labels", "path", "words"),
    [
        ({"a": datetime.date(2024, 1, 1)}, "tiers.a.labels.a", "type date"),
        ({"a": b"bytes"}, "tiers.a.labels.a", "type bytes"),
        ({"a": [{1}]}, "tiers.a.labels.a[0]", "type set"),
        ({"a": float("nan")}, "tiers.a.labels.a", "not a finite number"),
        ({"a": "\ud800"}, "tiers.a.labels.a", "not valid Unicode"),
        ({1: "a"}, "tiers.a.labels", "the key 1 is not a string"),
    ],
)
def test_what_json_lacks_is_refused_by_path(api, labels, path, words):
    (found,) = api.validate(labelled(labels))
    assert (found.severity, found.path) == ("error", path)
    assert words in found.message
    assert str(found).startswith(f"{path}: {found.message}")
    assert f"Layer: {found.layer}." in api.call("explain", topic=found.code)


def test_a_refused_option_is_named(api):
    with pytest.raises(api.InvalidInventory, match=r"^kubeconfig: a value of type PosixPath"):
        api.call("status", kubeconfig=Path("admin.conf"))


def test_a_run_that_stops_keeps_its_findings(api, tmp_path):
    with pytest.raises(api.Error, match="no-such-file") as raised:
        api.call("apply", inventory=WARNED, kubeconfig=str(tmp_path / "no-such-file"))
    assert [found.code for found in raised.value.diagnostics] == ["whisker-without-goldmane"]


def test_other_mappings_sequences_and_strings_are_taken(api):
    team = enum.Enum("Team", {"A": "a"}, type=str).A
    inventory = (OrderedDict(labelled({"team": team})),)
    assert api.render(inventory) == api.render(labelled({"team": "a"}))


def test_hostile_input_is_a_finding(api):
    cycle = {}
    cycle.update(a=cycle, b=cycle)
    deep = []
    for _ in range(140):
        deep = [deep]
    for inventory in (cycle, labelled(deep), labelled({"a": 10**400}), "[" * 100_000, "\0", 7):
        assert any(found.severity == "error" for found in api.validate(inventory))


# Several large texts are read on several threads. One that has finished stays in /proc until the
# kernel has run it once more, which on a busy machine can be after the call has returned.
THREADS_AFTER_A_CALL = """
import os, time, calicogen
calicogen.validate([f"tiers: {{t{n}: {{order: {n}}}}} # {'x' * 2000}" for n in range(300)])
deadline = time.monotonic() + 30
while (threads := len(os.listdir("/proc/self/task"))) > 1 and time.monotonic() < deadline:
    time.sleep(0.01)
print(threads)
"""


def test_threads_share_it_and_it_leaves_none_behind(api, site):
    with ThreadPoolExecutor(4) as pool:
        rendered = list(pool.map(lambda n: api.render(labelled({"n": str(n)})), range(40)))
    assert [tier["metadata"]["labels"]["n"] for (tier,) in rendered] == list(map(str, range(40)))
    assert run(sys.executable, "-c", THREADS_AFTER_A_CALL, env={"PYTHONPATH": site}).stdout == "1\n"


def test_the_wheels_command_is_the_binary(site, calicogen):
    for arguments, status in [(["--help"], 0), (["render", "-"], 1), (["--no-such-flag"], 2)]:
        options = {"stdin": json.dumps(INVALID), "status": status, "env": {"PYTHONPATH": site}}
        ours, theirs = (
            run(site / "bin/calicogen", *arguments, **options),
            calicogen(*arguments, **options),
        )
        assert (ours.stdout, ours.stderr) == (theirs.stdout, theirs.stderr)


def test_ctrl_c_ends_the_command(site):
    # A suite that runs in the background inherits an ignored SIGINT.
    command = ["env", "--default-signal=INT", site / "bin/calicogen", "render", "-"]
    env = os.environ | {"PYTHONPATH": str(site)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=env) as child:
        # Python catches the signal from before it loads the extension until main() restores the default.
        def is_in_rust():
            loaded = "_native" in Path(f"/proc/{child.pid}/maps").read_text()
            status = Path(f"/proc/{child.pid}/status").read_text()
            caught = int(status.partition("SigCgt:")[2].split()[0], 16)
            return loaded and not caught & 1 << signal.SIGINT - 1

        wait_for("the command to start", is_in_rust)
        child.send_signal(signal.SIGINT)
        assert child.wait(60) == -signal.SIGINT


FORK_DURING_THE_FIRST_CALL = """
import os, signal, threading, calicogen
inventory = {"installation": True, "felix_configurations": {"default": {"log_severity_screen": "Info"}}}
first = threading.Thread(target=calicogen.render, args=[inventory])
first.start()
children = []
while first.is_alive() and len(children) < 12:
    if not (child := os.fork()):
        signal.alarm(120)
        os._exit(len(calicogen.render(inventory)) != 2)
    children.append(child)
print(len(children), sum(os.waitpid(child, 0)[1] for child in children))
"""


def test_a_child_forked_during_the_first_call_can_call(site):
    def forks_in_one_run():
        script = ("-W", "ignore", "-c", FORK_DURING_THE_FIRST_CALL)
        forks, failures = run(sys.executable, *script, env={"PYTHONPATH": site}).stdout.split()
        assert failures == "0"
        return int(forks)

    # On a busy machine the call can be over before the main thread gets to fork.
    wait_for("a run that forks during the call", forks_in_one_run)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_call_that_waits_ends_with_its_caller(site, tmp_path, stop):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(120)
        source = f"http://127.0.0.1:{silent.getsockname()[1]}"
        call = f"calicogen.call('calicoctl', release='3.31.7', dest='calicoctl', source='{source}')"
        script = f"import calicogen\ntry: {call}\nexcept KeyboardInterrupt: print('interrupted')"
        command = ["env", "--default-signal=INT", sys.executable, "-c", script]
        env = os.environ | {"PYTHONPATH": str(site)}
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=env, cwd=tmp_path) as caller:
            connection, _ = silent.accept()
            caller.send_signal(stop)
            # The pipe ends only when no process of the call is left.
            said, _ = caller.communicate(timeout=20)
            connection.close()
    assert said == (b"interrupted\n" if stop == signal.SIGINT else b"")


def test_users_get_types(site, tmp_path):
    (tmp_path / "user.py").write_text(
        "import calicogen\ncount: int = calicogen.validate({'installation': True})[0].code\n"
    )
    checked = run("mypy", "--strict", "user.py", cwd=tmp_path, env={"PYTHONPATH": site}, status=1)
    assert 'expression has type "str", variable has type "int"' in checked.stdout
    assert "Found 1 error" in checked.stdout


def test_the_readmes_example(api):
    (code,) = examples("bindings/python/README.md", "python")
    exec(code, {})
