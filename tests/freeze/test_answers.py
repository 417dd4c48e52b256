"""The calls in each calls.yml end with the same exit codes, and answer with the same fields.

A release's calls carry on from those of the one before it, in the same folder and cluster.
"""

import json
import re
import shlex

import pytest

from support.cases import documents
from support.machine import ROOT, need_root, run
from support.released import RELEASES, assert_all_kept

# The values of these fields are words that programs compare with.
WORDS = {"action", "api", "change", "code", "effect", "layer", "mode", "ok", "protocol", "reader"}
WORDS |= {"category", "kind", "layout", "role", "severity", "state", "verdict"}
# What lies below these fields is the user's data.
DATA = {"after", "before", "definitions", "inventory", "metadata", "spec"}
# The keys of these maps are names or digests.
KEYED = {"chains", "pods", "sets"}
# No field of a request can use this.
UNUSABLE = [[1.5]]
TYPES = {bool: "a boolean", int: "a number", float: "a number", str: "text", list: "a list"}
TYPES |= {dict: "a map", type(None): "there"}
NETWORK = "ip link add name eth0 up type veth; ip address add $0 dev eth0; $1 >&2; shift; exec $@"


def shape(path, value, depth):
    """A fact for each field of a JSON value."""
    key = path.rpartition(".")[2]
    yield f"{path} is {TYPES[type(value)]}"
    if key in WORDS and isinstance(value, str | int):
        yield f"{path} can be {json.dumps(value)}"
    if isinstance(value, list):
        yield from (fact for item in value for fact in shape(f"{path}[]", item, depth))
    if isinstance(value, dict) and depth and key not in DATA:
        for name, item in value.items():
            yield from shape(f"{path}.{'*' if key in KEYED else name}", item, depth - 1)


class Caller:
    def __init__(self, calicogen, folder):
        self.calicogen = calicogen
        self.folder = folder

    def facts(self, name, call):
        depth = call.get("depth", 9)
        if "request" in call:
            yield from shape(f"{name}: ", self.answer(call, call["request"]), depth)
            return
        done = self.run(call, *shlex.split(call["run"]))
        yield f"{name} exits with {done.returncode}"
        if done.stdout.startswith(("{", "[")):
            yield from shape(f"{name}: ", json.loads(done.stdout), depth)

    def ignored_fields(self, call):
        """The fields of a good request that may hold anything, so that nothing reads them."""
        request = call["request"]
        spoiled = {field: self.answer(call, request | {field: UNUSABLE}) for field in request}
        return [field for field, answer in spoiled.items() if answer["ok"]]

    def answer(self, call, request):
        done = self.run(call, "call", stdin=json.dumps({"protocol": 1} | request))
        assert done.returncode == 0, done.stderr
        answer = json.loads(done.stdout)
        assert "unknown-request-field" not in [found["code"] for found in answer["diagnostics"]]
        return answer

    def run(self, call, *arguments, **options):
        prefix = []
        if "address" in call:
            need_root()
            first = f"{self.calicogen} {call['first']}" if "first" in call else "true"
            prefix = ["unshare", "--net", "sh", "-ec", NETWORK, call["address"], first]
        return run(*prefix, self.calicogen, *arguments, cwd=self.folder, status=None, **options)


@pytest.fixture
def cluster(apiservers):
    server = apiservers()
    server.add_node("n1")
    server.add_namespaces("shop")
    yield server
    server.stop()


def test_exit_codes_and_fields_are_kept(calicogen, add_files, cluster, releases):
    (config,) = documents(cluster.kubeconfig.read_text())
    places = {"KUBECONFIG": cluster.kubeconfig, "CONTEXT": config["current-context"]}

    facts = []
    for release in RELEASES:
        caller = Caller(calicogen, add_files(release))
        for name, call in release.calls(SOURCE=releases.url, **places).items():
            if "request" in call and not call.get("refused"):
                assert caller.ignored_fields(call) == [], name
            facts += caller.facts(name, call)
            if "request" in call and not call.get("refused"):
                is_ok = f"{name}: .ok can be true" in facts
                assert is_ok, f"{name}: {caller.answer(call, call['request'])}"
    # A field that was null may have a value today.
    implied = [f"{fact.rpartition(' is ')[0]} is there" for fact in facts]
    assert_all_kept("answers.txt", facts, implied)


def test_no_two_calls_have_one_name():
    names = [name for release in RELEASES for name in release.calls()]
    assert len(names) == len(set(names))


def test_every_released_operation_has_a_call():
    def in_the_source():
        table = (ROOT / "crates/calicogen/src/protocol/operations.rs").read_text()
        return re.findall(r"(\w+),$", table.partition("= table! {")[2].partition("}")[0], re.M)

    calls = [call for release in RELEASES for call in release.calls().values()]
    good = {call["request"]["op"] for call in calls if "request" in call and "refused" not in call}
    assert sorted(good) == RELEASES[-1].lines("operations.txt", in_the_source)


def test_this_version_is_recorded(calicogen):
    assert calicogen.call("version")["result"] == str(RELEASES[-1])
