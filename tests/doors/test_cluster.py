"""Through Puppet and through Ansible: taking over from kubeinstall's operator, and faults mid-run.

A run is slow to start, so one run meets every fault, each in a namespace and behind a proxy of
its own. A fault is triggered by the write of one allow rule, never by the clock.
"""

import json
import os
import shlex
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import pytest

from cluster_doors import Ansible, Outcome, Puppet
from support.cases import load
from support.installed import OPERATOR, STORED, installation
from support.machine import run
from support.proxy import HANG_UP, Proxy, refusal
from support.puppet import NODE_NAME
from support.snapshot import versions
from support.standin import StandIn

# The default-deny is written first and sorts first, which is the wrong order to apply it in.
POLICIES = {
    "a-deny": {"selector": "all()", "types": ["Ingress"]},
    **{
        f"web-{port}": {
            "selector": "app == 'web'",
            "ingress": [{"action": "Allow", "ports": [port]}],
        }
        for port in (1, 2, 3)
    },
}
# Calico 3.29 stores a policy under its tier's name.
EVERY_POLICY = {f"default.{name}" for name in POLICIES}
DENY, TRIGGER = "default.a-deny", "default.web-2"

CONFLICT = refusal(409, "the object has been modified")
THROTTLED = refusal(429, "too many requests", Retry_After=1)
TRANSIENT = {"transient-409": CONFLICT, "transient-429": THROTTLED}
PERSISTENT = {
    "persistent-403": refusal(403, "not this one"),
    "persistent-409": CONFLICT,
    "persistent-429": THROTTLED,
}


@pytest.fixture(scope="module", params=[Puppet, Ansible], ids=["puppet", "ansible"])
def new_door(request, dist, tmp_path_factory):
    return lambda: request.param(dist, tmp_path_factory.mktemp("door"))


@pytest.fixture(scope="module")
def door(new_door):
    return new_door()


@pytest.fixture(scope="module")
def cluster(door, apiservers, upstream, tmp_path_factory):
    """A cluster for this door alone, as kubeinstall leaves it with the operator."""
    server = apiservers()
    server.add_node(NODE_NAME)
    cache = tmp_path_factory.mktemp("kubectl")
    create = ("kubectl", "--kubeconfig", server.kubeconfig, "--cache-dir", cache, "create", "-f")
    run(*create, upstream / "calico-3.29/tigera-operator.yaml")
    operator = StandIn(server, upstream)
    operator.settle()
    (case,) = [case for case in load("kubeinstall.json") if case["name"] == "operator-defaults"]
    run(*create, "-", stdin="\n".join(map(json.dumps, case["documents"])))
    operator.settle()
    yield server
    server.stop()


def test_takes_over_from_kubeinstall_with_the_operator(door, cluster, upstream, releases):
    door.host.write("/etc/kubernetes/admin.conf", cluster.kubeconfig.read_text())
    (pool,) = cluster.items(STORED, "IPPool")
    before = installation(cluster)

    assert door.install(releases.url)
    StandIn(cluster, upstream).settle()
    assert installation(cluster)["metadata"]["labels"] != before["metadata"].get("labels")
    assert installation(cluster)["spec"] == before["spec"]
    assert cluster.items(STORED, "IPPool") == [pool]

    kinds = [(OPERATOR, "Installation"), (OPERATOR, "APIServer"), (STORED, "IPPool")]
    taken_over = versions(cluster, *kinds)
    assert not door.install(releases.url)
    assert versions(cluster, *kinds) == taken_over


def job(namespace, kubeconfig, **options):
    inventory = {"namespace": namespace, "network_policies": POLICIES}
    return {"inventory": inventory, "kubeconfig": str(kubeconfig), **options}


def stored(cluster, namespace):
    policies = cluster.items(STORED, "NetworkPolicy", namespace)
    return {policy["metadata"]["name"] for policy in policies}


def is_trigger(request):
    return request.writes and request.name == TRIGGER


@contextmanager
def proxied(cluster, kubeconfig, intercept):
    proxy = Proxy(cluster, kubeconfig)
    proxy.intercept = intercept
    try:
        yield proxy
    finally:
        proxy.stop()


def always(answer):
    return lambda request: answer if is_trigger(request) else None


def once(answer):
    answers = iter([answer])
    return lambda request: next(answers, None) if is_trigger(request) else None


class Kill:
    """Kills the process that the door started, whose `binary` leaves its id in a file."""

    def __init__(self, calicogen, folder):
        self.binary, self.pid_file = folder / "calicogen", folder / "pid"
        pid_file, real = shlex.quote(str(self.pid_file)), shlex.quote(str(calicogen))
        self.binary.write_text(f'#!/bin/sh\necho $$ >{pid_file}\nexec {real} "$@"\n')
        self.binary.chmod(0o755)

    def __call__(self, request):
        if not is_trigger(request):
            return None
        os.kill(int(self.pid_file.read_text()), signal.SIGKILL)
        return HANG_UP


class Restart:
    """Restarts the server. It comes back on another port, which the proxy hides."""

    def __init__(self, cluster):
        self.cluster, self.old_token = cluster, cluster.token
        self.thread = threading.Thread(target=lambda: (cluster.stop(), cluster.start()))

    def __call__(self, request):
        if is_trigger(request) and self.thread.ident is None:
            self.thread.start()
        is_down = self.thread.ident and self.cluster.token == self.old_token
        return HANG_UP if is_down else None


@dataclass
class FaultRun:
    """What the run that met a fault did, and then the run after it."""

    outcome: Outcome
    written: list[str]
    stored: set[str]
    next_outcome: Outcome | None = None
    next_stored: set[str] | None = None

    def assert_retried(self):
        assert not self.outcome.failed, self.outcome.message
        assert self.outcome.changed
        assert self.written.count(TRIGGER) > 1
        assert self.written.index(DENY) == len(self.written) - 1
        assert self.stored == EVERY_POLICY
        assert not self.next_outcome.failed, self.next_outcome.message
        assert not self.next_outcome.changed

    def assert_stopped_then_completed(self, words):
        assert self.outcome.failed
        assert words in self.outcome.message
        assert TRIGGER in self.written
        assert DENY not in self.written
        assert DENY not in self.stored
        assert not self.next_outcome.failed, self.next_outcome.message
        assert self.next_outcome.changed
        assert self.next_stored == EVERY_POLICY


@pytest.fixture(scope="module")
def after(door, cluster, calicogen, tmp_path_factory):
    """What each fault led to, by its name."""
    folder = tmp_path_factory.mktemp("faults")
    kill, restart = Kill(calicogen, folder), Restart(cluster)
    faults = {name: once(answer) for name, answer in TRANSIENT.items()}
    faults |= {name: always(answer) for name, answer in PERSISTENT.items()}
    # The restart comes last, since it would hit the others too.
    faults |= {"killed": kill, "restarted": restart}
    cluster.add_namespaces(*faults)

    jobs = {name: job(name, folder / name) for name in faults}
    jobs["persistent-429"]["timeout"] = 2
    jobs["killed"]["binary"] = str(kill.binary)
    with ExitStack() as stack:
        proxies = {
            name: stack.enter_context(proxied(cluster, folder / name, fault))
            for name, fault in faults.items()
        }
        outcomes = door.apply(jobs)
    assert restart.thread.ident, outcomes
    restart.thread.join()
    found = {
        name: FaultRun(outcomes[name], proxies[name].written, stored(cluster, name))
        for name in faults
    }

    outcomes = door.apply({name: job(name, cluster.kubeconfig) for name in faults})
    for name, each in found.items():
        each.next_outcome, each.next_stored = outcomes[name], stored(cluster, name)
    return found


@pytest.mark.parametrize("fault", TRANSIENT)
def test_a_transient_fault_is_retried_before_the_default_deny(after, fault):
    after[fault].assert_retried()


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("persistent-403", "403 Forbidden: not this one"),
        ("persistent-409", "keeps changing the object"),
        ("persistent-429", "429 Too Many Requests"),
    ],
    ids=["403", "409", "429"],
)
def test_a_persistent_fault_ends_the_run_before_the_default_deny(after, fault, words):
    after[fault].assert_stopped_then_completed(words)


def test_a_killed_process(after, door):
    words = {Puppet: "SIGKILL", Ansible: "ended with status -9"}
    after["killed"].assert_stopped_then_completed(words[type(door)])


def test_a_server_that_restarts_mid_run(after):
    restarted = after["restarted"]
    # On a busy machine the restart can outlast the retries.
    if restarted.outcome.failed:
        restarted.assert_stopped_then_completed("cannot reach the API server")
    else:
        restarted.assert_retried()


def test_two_runs_at_once(door, new_door, cluster, tmp_path):
    """Each run's write of the same rule is held until the other's has come too."""
    name, doors = "twice", [door, new_door()]
    cluster.add_namespaces(name)
    arrived = [threading.Event(), threading.Event()]
    met, missing_before_deny = [], []

    def run_one(index):
        def meet(request):
            if is_trigger(request):
                arrived[index].set()
                met.append(arrived[1 - index].wait(120))
            elif request.writes and request.name == DENY:
                missing_before_deny.append(EVERY_POLICY - {DENY} - stored(cluster, name))

        with proxied(cluster, tmp_path / str(index), meet) as proxy:
            outcomes = doors[index].apply({name: job(name, proxy.kubeconfig, prune=True)})
        return outcomes[name]

    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(run_one, range(2)))
    assert set(met) == {True}
    for outcome in runs:
        assert not outcome.failed, outcome.message
    # The run that loses a create plans again, and may find that the other has written the deny.
    assert missing_before_deny in ([set()], [set(), set()])
    assert stored(cluster, name) == EVERY_POLICY
    again = door.apply({name: job(name, cluster.kubeconfig, prune=True)})[name]
    assert (again.failed, again.changed) == (False, False)
