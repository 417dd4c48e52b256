"""Kubeconfigs as people write them, each kind of credential, and users with few rights."""

import base64
import json
import shutil
from dataclasses import replace

import pytest
import yaml

from site_under_test import V3, allow
from support.machine import need, need_root, run

RBAC = "rbac.authorization.k8s.io"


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


def test_an_exec_plugin(example, tmp_path):
    api_version = "client.authentication.k8s.io/v1"
    credential = {
        "apiVersion": api_version,
        "kind": "ExecCredential",
        "status": {"token": example.server.token},
    }
    plugin = tmp_path / "login"
    plugin.write_text(f"#!/bin/sh\necho '{json.dumps(credential)}'\nexit $1\n")
    plugin.chmod(0o755)

    def site(status):
        user = {"exec": {"apiVersion": api_version, "command": "./login", "args": [status]}}
        return using(example, tmp_path, kubeconfig(example.server, user))

    site("0").run("status")
    said = site("3").run("status", status=2).stderr
    assert "login` failed" in said
    assert example.server.token not in said


def test_a_client_certificate(calicogen, apiservers, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    algorithm = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes")
    run(
        "openssl",
        "req",
        "-x509",
        *algorithm,
        "-subj",
        "/CN=me/O=system:masters",
        "-keyout",
        key,
        "-out",
        certificate,
    )
    server = apiservers(f"--client-ca-file={certificate}")
    user = {
        "client-certificate-data": base64.b64encode(certificate.read_bytes()).decode(),
        "client-key": "key.pem",
    }
    config = kubeconfig(server, user)
    (tmp_path / "config").write_text(yaml.safe_dump(config))
    assert (
        "not installed" in calicogen("status", "--kubeconfig", tmp_path / "config", status=1).stdout
    )

    config["clusters"][0]["cluster"]["certificate-authority"] = str(certificate)
    (tmp_path / "config").write_text(yaml.safe_dump(config))
    assert (
        "certificate" in calicogen("status", "--kubeconfig", tmp_path / "config", status=2).stderr
    )
    server.stop()


def test_a_user_with_rights_in_one_namespace(example, own, tmp_path):
    metadata = {"name": "team", "namespace": own}
    account = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata}
    example.server.apply(account)
    token = example.server.request("POST", f"{example.server.path_of(account)}/token", {}).json()
    site = using(example, tmp_path, kubeconfig(example.server, {"token": token["status"]["token"]}))
    binding = {
        "roleRef": {"apiGroup": RBAC, "kind": "Role", "name": "team"},
        "subjects": [{"kind": "ServiceAccount", **metadata}],
    }
    example.server.apply(
        {"apiVersion": f"{RBAC}/v1", "kind": "RoleBinding", "metadata": metadata, **binding}
    )

    def grant(*verbs):
        rule = {
            "apiGroups": ["projectcalico.org"],
            "resources": ["networkpolicies"],
            "verbs": verbs,
        }
        example.server.apply(
            {"apiVersion": f"{RBAC}/v1", "kind": "Role", "metadata": metadata, "rules": [rule]}
        )

    inventory = {"network_policies": {f"{own}/web": allow(80)}}
    assert (
        "cannot list networkpolicies: the API server answered 403"
        in site.run("diff", inventory, status=2).stderr
    )
    grant("list")
    assert site.changes("diff", inventory, status=1) == {f"NetworkPolicy/{own}/web": "create"}
    assert "403 Forbidden" in site.run("apply", inventory, status=2).stderr
    grant("list", "create", "patch")
    site.run("apply", inventory)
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
    assert (
        "is ready"
        in run(
            "unshare", "--mount", "sh", "-c", script, "-", tmp_path / "run", calicogen, env=pod
        ).stdout
    )
