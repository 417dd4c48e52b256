"""Kubeconfigs as people write them, each kind of credential, and users with few rights."""

import base64
import json
import shutil
from dataclasses import replace

import pytest

from cluster.running import as_user
from cluster.site_under_test import V3, allow
from support.machine import need, need_root, run

EXEC_API = "client.authentication.k8s.io/v1"


def kubeconfig(server, user):
    cluster = {"server": server.url, "certificate-authority": str(server.ca_file)}
    return {
        "clusters": [{"name": "local", "cluster": cluster}],
        "users": [{"name": "me", "user": user}, {"name": "wrong", "user": {"token": "wrong"}}],
        "contexts": [
            {"name": "mine", "context": {"cluster": "local", "user": "me"}},
            {"name": "wrong", "context": {"cluster": "local", "user": "wrong"}},
        ],
        "current-context": "mine",
    }


def using(site, folder, config):
    file = folder / "kube config é"
    file.write_bytes(config if isinstance(config, bytes) else json.dumps(config).encode())
    return replace(site, kubeconfig=file)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_encodings_line_ends_anchors_and_relative_paths(example, tmp_path, encoding):
    shutil.copy(example.server.ca_file, tmp_path / "ca.crt")
    (tmp_path / "token").write_text(example.server.token)
    text = f"""---
# für Tests
---
clusters:
- name: local
  cluster: {{server: "{example.server.url}", certificate-authority: ca.crt}}
users:
- {{name: me, user: {{tokenFile: token}}}}
contexts:
- {{name: first, context: &first {{cluster: local, user: nobody}}}}
- {{name: mine, context: {{<<: *first, user: me}}}}
current-context: mine
"""
    using(example, tmp_path, text.replace("\n", "\r\n").encode(encoding)).run("status")


def test_contexts(example, tmp_path):
    site = using(example, tmp_path, kubeconfig(example.server, {"token": example.server.token}))
    assert "401 Unauthorized" in site.run("status", None, "--context", "wrong", status=2).stderr
    assert "only mine, wrong" in site.run("status", None, "--context", "prod", status=2).stderr


def test_several_files_in_the_environment(example, calicogen, tmp_path):
    config = kubeconfig(example.server, {"token": example.server.token})
    (tmp_path / "users").write_text(json.dumps({"users": config.pop("users")}))
    (tmp_path / "rest").write_text(json.dumps(config))
    calicogen("status", env={"KUBECONFIG": f"{tmp_path}/users:{tmp_path}/gone:{tmp_path}/rest"})


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("users:\n\t- token: hunter2\n", ":2:"),
        ("users: hunter2\n", "where a list belongs"),
        ("", "no contexts"),
    ],
)
def test_a_broken_kubeconfig_is_named_and_not_quoted(example, tmp_path, text, words):
    said = using(example, tmp_path, text.encode()).run("status", status=2).stderr
    assert "kube config é" in said
    assert words in said
    assert "hunter2" not in said


@pytest.mark.parametrize("key", ["current-context", "users", "server", "cluster", "name", "token"])
def test_a_key_in_the_wrong_letter_case_is_named_with_its_line(example, tmp_path, key):
    text = json.dumps(kubeconfig(example.server, {"token": "hunter2"}), indent=1)
    line = text[: text.index(f'"{key}":')].count("\n") + 1
    miscased = text.replace(f'"{key}":', f'"{key.title()}":', 1)
    said = using(example, tmp_path, miscased.encode()).run("status", status=2).stderr
    assert f":{line}: write `{key.title()}` as `{key}`" in said


def test_the_wrong_letter_case_in_another_context_does_no_harm(example, tmp_path):
    config = kubeconfig(example.server, {"token": example.server.token})
    config["users"][1]["user"] = {"Token": "wrong"}
    using(example, tmp_path, config).run("status")


def with_plugin(site, folder, status, script=""):
    """Its plugin notes each call in `calls`, prints a credential with this status, and runs `script`."""
    credential = {"apiVersion": EXEC_API, "kind": "ExecCredential", "status": status}
    (folder / "credential").write_text(json.dumps(credential))
    plugin = folder / "login"
    note = 'cd "$1"; echo "$KUBERNETES_EXEC_INFO $REALM" >>calls'
    plugin.write_text(f"#!/bin/sh\n{note}\ncat credential\n{script}\n")
    plugin.chmod(0o755)
    settings = {
        "apiVersion": EXEC_API,
        "command": "./login",
        "args": [str(folder)],
        "env": [{"name": "REALM", "value": "tests"}],
        "provideClusterInfo": True,
    }
    return using(site, folder, kubeconfig(site.server, {"exec": settings}))


def test_an_exec_plugin_runs_once(example, tmp_path):
    status = {"token": example.server.token, "expirationTimestamp": "2999-01-01T00:00:00Z"}
    with_plugin(example, tmp_path, status).run("status")
    (call,) = (tmp_path / "calls").read_text().splitlines()
    request, realm = call.rsplit(" ", 1)
    spec = json.loads(request)["spec"]
    assert (spec["interactive"], spec["cluster"]["server"], realm) == (
        False,
        example.server.url,
        "tests",
    )


def test_an_exec_plugins_token_is_renewed(example, tmp_path):
    expired = {"token": "wrong", "expirationTimestamp": "2020-01-01T00:00:00Z"}
    (tmp_path / "next").write_text(json.dumps({"status": {"token": example.server.token}}))
    with_plugin(example, tmp_path, expired, "cp next credential").run("status")


def test_an_exec_plugin_may_give_a_certificate(example, certificate, tmp_path):
    key, issued = (file.read_text().strip() for file in certificate)
    with_plugin(example, tmp_path, {"clientKeyData": key, "clientCertificateData": issued}).run(
        "status"
    )


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("echo 'log in again' >&2; exit 3", "login` failed (exit status: 3): log in again"),
        ("echo '}'", "login` printed no ExecCredential"),
        ("exec sleep 600", "login` did not finish in 5 s"),
    ],
    ids=["fails", "garbles", "hangs"],
)
def test_a_broken_exec_plugin_is_named_and_not_quoted(example, tmp_path, script, words):
    site = with_plugin(example, tmp_path, {"token": example.server.token}, script)
    said = site.run("status", None, "--timeout", "1", status=2, timeout=60).stderr
    assert words in said
    assert example.server.token not in said


def test_a_client_certificate(example, certificate, tmp_path):
    key, issued = certificate
    shutil.copy(key, tmp_path / "key.pem")
    user = {
        "client-certificate-data": base64.b64encode(issued.read_bytes()).decode(),
        "client-key": "key.pem",
    }
    config = kubeconfig(example.server, user)
    using(example, tmp_path, config).run("status")

    config["clusters"][0]["cluster"]["certificate-authority"] = str(issued)
    assert "certificate" in using(example, tmp_path, config).run("status", status=2).stderr


def test_a_user_with_rights_in_one_namespace(example, own, tmp_path):
    def allowed_to(*verbs):
        rule = ("projectcalico.org", ["networkpolicies"], verbs)
        return as_user(example, tmp_path, *[rule] if verbs else [], namespace=own)

    inventory = {"network_policies": {f"{own}/web": allow(80)}}
    said = allowed_to().run("diff", inventory, status=2).stderr
    assert f"cannot read NetworkPolicy/{own}/web: the API server answered 403" in said
    reader = allowed_to("list")
    assert reader.changes("diff", inventory, status=1) == {f"NetworkPolicy/{own}/web": "create"}
    assert "403 Forbidden" in reader.run("apply", inventory, status=2).stderr
    allowed_to("list", "create", "patch").run("apply", inventory)
    assert example.server.get(V3, "NetworkPolicy", "web", own)


def test_a_pods_service_account(example, calicogen, tmp_path):
    """The pod's files are mounted in a namespace that only this command sees."""
    need("unshare")
    need_root()
    account = tmp_path / "run/secrets/kubernetes.io/serviceaccount"
    account.mkdir(parents=True)
    (account / "token").write_text(example.server.token)
    (account / "namespace").write_text("default")
    shutil.copy(example.server.ca_file, account / "ca.crt")
    host, port = example.server.url.removeprefix("https://").split(":")
    pod = {
        "KUBERNETES_SERVICE_HOST": host,
        "KUBERNETES_SERVICE_PORT": port,
        "KUBECONFIG": None,
        "HOME": tmp_path,
    }
    script = 'mount --bind "$1" /var/run && exec "$2" status'
    command = ("unshare", "--mount", "sh", "-c", script, "-", tmp_path / "run", calicogen)
    assert "is ready" in run(*command, env=pod).stdout
