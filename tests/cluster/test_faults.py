"""Each fault ends in a clear message or a successful retry, and the next run converges."""

import json
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from cluster.site_under_test import STORAGE, V3, allow, installation
from support.machine import wait_for
from support.proxy import HANG_UP, refusal

DNS = {"action": "Allow", "ports": ["53/UDP"]}


@pytest.fixture
def policies(own):
    """Written with the default-denies first, which is the wrong order to apply them in."""
    entries = {
        "a-deny": {"selector": "all()", "types": ["Ingress", "Egress"]},
        "a-deny-but-dns": {"selector": "all()", "types": ["Ingress", "Egress"], "egress": [DNS]},
        **{f"web-{port}": allow(port) for port in range(1, 13)},
        "z-dns": {"selector": "all()", "egress": [DNS]},
    }
    return {"name": own, "namespace": own, "network_policies": entries}


def landed(site, own):
    return {policy["metadata"]["name"] for policy in site.server.items(V3, "NetworkPolicy", own)}


def assert_next_run_converges(site, proxy, policies):
    proxy.intercept = lambda request: None
    site.run("apply", policies)
    assert landed(site, policies["name"]) == policies["network_policies"].keys()
    assert site.changes("apply", policies) == {}


def test_a_default_deny_lands_last_and_goes_first(proxied, policies):
    site, proxy = proxied
    site.run("apply", policies)
    # The inventory's index goes before all else.
    assert proxy.written[:2] == ["configmaps", "z-dns"]
    assert proxy.written[-2:] == ["a-deny-but-dns", "a-deny"]
    proxy.requests.clear()
    site.run("apply", policies, "--absent")
    assert proxy.written[:2] == ["a-deny", "a-deny-but-dns"]


@pytest.mark.parametrize(
    "answer",
    [
        refusal(409, "the object has been modified"),
        refusal(429, "too many requests", Retry_After=1),
        refusal(503, "shutting down"),
        refusal(500, "etcdserver: leader changed"),
        HANG_UP,
    ],
    ids=["409", "429", "503", "etcd", "hang-up"],
)
def test_a_passing_fault_is_retried(proxied, policies, own, answer):
    site, proxy = proxied
    times = []

    def intercept(request):
        if request.writes and request.name == "web-7":
            times.append(time.monotonic())
            return answer if len(times) == 1 else None
        return None

    proxy.intercept = intercept
    site.run("apply", policies)
    assert landed(site, own) == policies["network_policies"].keys()
    assert times[1] - times[0] >= answer[2].get("Retry_After", 0)


@pytest.mark.parametrize(
    ("answer", "words", "retried"),
    [
        (refusal(403, "not this one"), "403 Forbidden: not this one", False),
        (refusal(500, "failed to create typed patch object"), "500 Internal Server Error", False),
        (refusal(409, "the object has been modified"), "keeps changing the object", True),
        (refusal(429, "too many requests"), "429 Too Many Requests", True),
        (HANG_UP, "cannot reach the API server", True),
    ],
    ids=["403", "500", "409", "429", "gone"],
)
def test_a_lasting_fault_ends_the_run_before_the_default_deny(
    proxied, policies, own, answer, words, retried
):
    site, proxy = proxied
    proxy.intercept = lambda request: answer if request.writes and request.name == "web-7" else None
    done = site.run("apply", policies, "--timeout", "3", "-o", "json", status=2)
    assert words in done.stderr
    assert (proxy.written.count("web-7") > 1) == retried
    reported = {each["resource"].rsplit("/", 1)[1] for each in json.loads(done.stdout)["objects"]}
    assert reported == landed(site, own)
    assert not reported & {"a-deny", "a-deny-but-dns"}
    assert_next_run_converges(site, proxy, policies)


def test_an_edit_between_read_and_update_is_not_lost_sight_of(proxied, own):
    site, proxy = proxied
    inventory = {"global_network_sets": {own: {"nets": ["192.0.2.0/24"]}}}
    site.run("apply", inventory)
    live = site.server.get(V3, "GlobalNetworkSet", own)
    site.server.patch(live, {"spec": {"nets": ["192.0.2.0/24", "0.0.0.0/0"]}})

    def intercept(request):
        if request.writes and len(proxy.written) == 1:
            site.server.patch(live, {"spec": {"nets": ["192.0.2.0/24", "0.0.0.0/0", "::/0"]}})

    proxy.requests.clear()
    proxy.intercept = intercept
    site.run("apply", inventory)
    assert site.server.get(V3, "GlobalNetworkSet", own)["spec"] == live["spec"]


def kill_at(name, site, proxy, command, inventory, *flags):
    """Run a command, and kill it when it is about to write the object of this name."""
    reached, killed = threading.Event(), threading.Event()

    def intercept(request):
        if request.writes and request.name == name:
            reached.set()
            killed.wait()
            return HANG_UP
        return None

    proxy.intercept = intercept
    words = [site.calicogen, *site.arguments(command, inventory, *flags)]
    with subprocess.Popen(words, stdin=subprocess.PIPE) as process:
        process.stdin.write(json.dumps(inventory).encode())
        process.stdin.close()
        wait_for(f"the write of {name}", reached.is_set)
        process.kill()
    killed.set()
    proxy.intercept = lambda request: None


def restart_at(name, site, proxy, *arguments):
    """Run a command, and restart the server at the write of this name. The proxy hides its new port.

    Returns whether the command finished: on a busy machine the restart can outlast the retries.
    """
    restart = threading.Thread(target=lambda: (site.server.stop(), site.server.start()))
    serving, first = site.server.url, threading.Lock()

    def intercept(request):
        if request.writes and request.name == name and first.acquire(blocking=False):
            restart.start()
        return HANG_UP if first.locked() and site.server.url == serving else None

    proxy.intercept = intercept
    done = site.run(*arguments, status=None)
    restart.join()
    assert done.returncode == 0 or "cannot reach the API server" in done.stderr, done.stderr
    return done.returncode == 0


def test_a_killed_run(proxied, policies, own):
    site, proxy = proxied
    kill_at("web-7", site, proxy, "apply", policies)
    assert "z-dns" in landed(site, own)
    assert "a-deny" not in landed(site, own)
    assert_next_run_converges(site, proxy, policies)


def test_two_runs_at_once(example, policies, own):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: example.run("apply", policies, "--prune"), range(2)))
    assert landed(example, own) == policies["network_policies"].keys()
    example.assert_quiet("apply", policies)


def test_a_server_that_restarts_mid_run(proxied, policies, own):
    site, proxy = proxied
    finished = restart_at("web-7", site, proxy, "apply", policies)
    assert finished or "a-deny" not in landed(site, own)
    assert_next_run_converges(site, proxy, policies)


def test_an_install_that_is_killed_run_twice_at_once_and_loses_its_server(empty, proxy_for):
    site, proxy = proxy_for(empty)
    inventory = {**installation("3.29.2"), "network_policies": {"default/web": allow(80)}}
    install = ("install", inventory, "--mode", "manifest")

    kill_at("bgppeers.crd.projectcalico.org", site, proxy, *install)
    assert "not installed" in site.run("status", status=1).stdout

    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: site.run(*install), range(2)))
    assert len(site.server.items(STORAGE, "IPPool")) == 1
    assert site.server.get(STORAGE, "NetworkPolicy", "default.web")
    site.assert_quiet(*install)

    inventory["installation"]["calico_network"]["mtu"] = 1400
    if not restart_at("calico-node", site, proxy, *install):
        assert list(site.changes(*install)) == ["DaemonSet/kube-system/calico-node"]
    site.assert_quiet(*install)


def test_a_server_that_is_down_silent_or_something_else(proxied, policies):
    site, proxy = proxied
    proxy.intercept = lambda request: (200, b"<html>It works!</html>", {})
    assert "not answer like a Kubernetes" in site.run("diff", policies, status=2).stderr
    proxy.intercept = lambda request: (404, b"<html>No such page</html>", {})
    assert "not answer like a Kubernetes" in site.run("status", status=2).stderr
    ended = threading.Event()
    proxy.intercept = lambda request: ended.wait() and HANG_UP
    assert "no answer in 5 s" in site.run("diff", policies, "--timeout", "1", status=2).stderr
    ended.set()

    proxy.stop()
    said = site.run("apply", policies, "--timeout", "1", status=2).stderr
    assert f"cannot reach the API server at {proxy.url}" in said
    assert (
        "unknown-key"
        in site.run("apply", {"tiers": {"a": {"odrer": 1}}}, "--timeout", "1", status=1).stderr
    )
