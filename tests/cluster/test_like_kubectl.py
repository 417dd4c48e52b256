"""Kubeconfigs that kubectl takes. Each is given to kubectl too."""

import base64
import json
import os
import ssl
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

import pytest
import yaml

from support.machine import need, run

EXEC_API = "client.authentication.k8s.io/v1beta1"
P256 = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1")
P521 = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:secp521r1")
NOBODY = 65534


def kubeconfig(server, user, /, **cluster):
    cluster = {"server": server.url, "certificate-authority": str(server.ca_file)} | cluster
    return {
        "clusters": [{"name": "local", "cluster": cluster}],
        "users": [{"name": "me", "user": user}],
        "contexts": [{"name": "mine", "context": {"cluster": "local", "user": "me"}}],
        "current-context": "mine",
    }


def written(folder, config, name="kubeconfig"):
    (folder / name).write_text(yaml.safe_dump(config))
    return folder / name


def kubectl(files, *arguments, **options):
    __tracebackhide__ = True
    need("kubectl")
    arguments = arguments or ("get", "--raw", "/api/v1/nodes")
    return run("kubectl", *arguments, env={"KUBECONFIG": files}, **options)


@pytest.fixture
def both_connect(calicogen, tmp_path):
    def check(*configs):
        __tracebackhide__ = True
        files = [
            written(tmp_path, config, f"{number}.yml") for number, config in enumerate(configs)
        ]
        kubectl(":".join(map(str, files)))
        calicogen("status", env={"KUBECONFIG": ":".join(map(str, files))})

    return check


@pytest.fixture
def refusal(calicogen, tmp_path):
    return lambda config: (
        calicogen("status", "--kubeconfig", written(tmp_path, config), status=2).stderr
    )


def plugin(folder, script):
    """In a folder of its own: kubectl writes a command beside the kubeconfig as a bare name."""
    program = folder / "plugins" / "print-credential"
    program.parent.mkdir()
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    return {"apiVersion": EXEC_API, "command": str(program)}


def gcp(settings):
    return {"auth-provider": {"name": "gcp", "config": settings}}


def printing(token):
    credential = {"apiVersion": EXEC_API, "kind": "ExecCredential", "status": {"token": token}}
    return f"echo '{json.dumps(credential)}'"


def test_a_kubeconfig_that_kubectl_wrote_for_an_exec_plugin(example, calicogen, tmp_path):
    file, empty = written(tmp_path, kubeconfig(example.server, {})), tmp_path / "empty"
    command = plugin(tmp_path, printing(example.server.token))["command"]
    flags = (f"--exec-command={command}", f"--exec-api-version={EXEC_API}")
    kubectl(file, "config", "set-credentials", "me", *flags)
    kubectl(empty, "config", "set-context", "unfinished")
    assert "env: null" in file.read_text()
    assert "clusters: null" in empty.read_text()
    calicogen("status", env={"KUBECONFIG": f"{empty}:{file}"})


@pytest.mark.parametrize("blank", [None, ""])
def test_nulls_and_empty_strings_set_nothing(example, both_connect, tmp_path, blank):
    check = 'test "$#:$1:${EMPTY-unset}" = 2:: || exit 1\n'
    login = plugin(tmp_path, check + printing(example.server.token)) | {
        "args": [blank, "x"],
        "env": [{"name": "EMPTY", "value": blank}],
        "installHint": blank,
        "interactiveMode": blank,
        "provideClusterInfo": None,
    }
    texts = ["token", "tokenFile", "client-certificate", "client-key-data", "username", "as"]
    user = dict.fromkeys(texts, blank) | dict.fromkeys(["auth-provider", "as-groups", "extensions"])
    cluster = dict.fromkeys(["proxy-url", "tls-server-name", "certificate-authority-data"], blank)
    cluster |= {"insecure-skip-tls-verify": None, "extensions": [{"name": "x", "extension": None}]}
    config = kubeconfig(example.server, user | {"exec": login}, **cluster)
    config["users"] += [{"name": "other", "user": None}, None]
    config["contexts"].append({"name": "other", "context": {"cluster": blank}})
    lists = dict.fromkeys(["clusters", "contexts", "users", "preferences"])
    both_connect(lists | {"current-context": blank}, None, config)


def test_a_token_file_goes_before_a_token_and_may_have_white_space(example, both_connect, tmp_path):
    (tmp_path / "token").write_text(f" {example.server.token}\r\n\n")
    both_connect(kubeconfig(example.server, {"tokenFile": "token"}))
    both_connect(kubeconfig(example.server, {"tokenFile": "token", "token": "wrong"}))


def test_white_space_around_a_token_is_dropped(example, calicogen, tmp_path):
    token = example.server.token
    for user in ({"token": f"{token}\n"}, {"exec": plugin(tmp_path, printing(f" {token} "))}):
        calicogen("status", "--kubeconfig", written(tmp_path, kubeconfig(example.server, user)))


@pytest.mark.parametrize(
    ("user", "words"),
    [
        ({"token": "hunter2\nhunter2"}, "the token has a line break"),
        ({"tokenFile": "two-lines"}, "the token has a line break"),
        ({"tokenFile": "blank"}, "blank is empty"),
        ({"tokenFile": "gone"}, "cannot read the token file"),
        ({"token": ["hunter2"]}, "in the user `me`, a value is not a string"),
        (gcp({"id-token": "hunter2\nhunter2"}), "the token has a line break"),
        (gcp({"cmd-path": "echo", "cmd-args": "hunter2"}), "cannot use the kubeconfig's"),
        ({"token": "hunter2", "as": "a\nb"}, "cannot use the kubeconfig's credentials"),
        ({"client-certificate-data": "hunter2"}, "`client-certificate-data` is not base64"),
        ({"exec": {"command": "./gone", "installHint": "Install it"}}, "Install it"),
    ],
)
def test_what_kubectl_refuses_is_named_and_not_quoted(example, refusal, tmp_path, user, words):
    (tmp_path / "two-lines").write_text("hunter2\nhunter2\n")
    (tmp_path / "blank").write_text("")
    said = refusal(kubeconfig(example.server, user))
    assert words in said
    assert "hunter2" not in said
    kubectl(tmp_path / "kubeconfig", status=1)


def test_a_server_without_a_scheme_is_plain_http(example, proxied, both_connect, tmp_path):
    user, server = {"exec": plugin(tmp_path, "exit 1")}, proxied[1].url.removeprefix("http://")
    both_connect(kubeconfig(example.server, user, server=server))


def test_base64_on_several_lines(example, both_connect):
    data = "\n".join(textwrap.wrap(base64.b64encode(example.server.ca_file.read_bytes()).decode()))
    cluster = {"certificate-authority": None, "certificate-authority-data": data}
    both_connect(kubeconfig(example.server, {"token": example.server.token}, **cluster))


def issued(folder, authority, algorithm):
    """A user with a certificate that has no extensions, and so is of version 1."""
    key, request, certificate = (folder / name for name in ("me.key", "me.csr", "me.crt"))
    subject = ("-subj", "/CN=me/O=system:masters")
    run("openssl", "req", "-new", *algorithm, "-nodes", *subject, "-keyout", key, "-out", request)
    # Debian 12's own OpenSSL writes version 1 here; from 3.2 it is version 3.
    signer = ("-CAkey", authority[0], "-CA", authority[1], "-set_serial", "1")
    run("/usr/bin/openssl", "x509", "-req", "-in", request, *signer, "-out", certificate)
    assert "Version: 1 " in run("openssl", "x509", "-text", "-in", certificate).stdout
    return {"client-certificate": str(certificate), "client-key": str(key)}


@pytest.mark.parametrize("algorithm", [P256, ("-newkey", "rsa:2048"), ("-newkey", "ed25519")])
def test_a_version_1_client_certificate(example, certificate, both_connect, tmp_path, algorithm):
    both_connect(kubeconfig(example.server, issued(tmp_path, certificate, algorithm)))


def test_a_plugin_beside_a_certificate_is_not_run(example, certificate, both_connect, tmp_path):
    login = plugin(tmp_path, f"touch {tmp_path}/ran; exit 1")
    both_connect(kubeconfig(example.server, issued(tmp_path, certificate, P256) | {"exec": login}))
    assert not (tmp_path / "ran").exists()


def test_a_p521_client_key_is_refused_for_what_it_is(example, certificate, refusal, tmp_path):
    said = refusal(kubeconfig(example.server, issued(tmp_path, certificate, P521)))
    assert "P-521, which kubectl supports and calicogen's TLS library does not" in said
    kubectl(tmp_path / "kubeconfig")


def test_a_key_of_another_certificate(example, certificate, refusal, tmp_path):
    user = issued(tmp_path, certificate, P256) | {"client-certificate": str(certificate[1])}
    assert "does not belong to the client certificate" in refusal(kubeconfig(example.server, user))


def jwt(serial, expiry):
    claims = base64.urlsafe_b64encode(json.dumps({"exp": expiry, "jti": serial}).encode())
    return f"e30.{claims.decode().rstrip('=')}.c2ln"


class Issuer:
    """An OIDC issuer whose refresh tokens are good for one use. As a cluster it notes who asks, and refuses."""

    def __init__(self, folder, algorithm=P256, name="IP:127.0.0.1", days="1"):
        self.ca_file, key = folder / "issuer.crt", folder / "issuer.key"
        names = ("-subj", "/CN=issuer", "-addext", f"subjectAltName={name}")
        files = ("-nodes", "-keyout", key, "-out", self.ca_file)
        run("openssl", "req", "-x509", *algorithm, *names, *files)
        resign = ("-in", self.ca_file, "-signkey", key, "-days", days, "-out", self.ca_file)
        run("/usr/bin/openssl", "x509", *resign)
        self.renewals, self.bearers, self.secret = 0, [], None
        issuer = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
                status, answer = issuer.answer(self, dict(parse_qsl(body)))
                content = json.dumps(answer).encode()
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(content)))
                self.end_headers()
                self.wfile.write(content)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.ca_file, key)
        self.listener = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.listener.socket = context.wrap_socket(self.listener.socket, server_side=True)
        self.url = f"https://127.0.0.1:{self.listener.server_port}"
        threading.Thread(target=self.listener.serve_forever, args=(0.05,), daemon=True).start()

    def answer(self, request, form):
        authorization = request.headers.get("Authorization", "")
        if request.path == "/.well-known/openid-configuration":
            return 200, {"token_endpoint": f"{self.url}/token"}
        if request.path != "/token":
            self.bearers.append(authorization.removeprefix("Bearer "))
            return 401, {"message": "noted"}
        in_header = authorization == f"Basic {base64.b64encode(b'cli:p%40ss').decode()}"
        if not (in_header if self.secret else form.get("client_id") == "cli"):
            return 401, {"error": "invalid_client"}
        if form["refresh_token"] != f"refresh+{self.renewals}":
            return 400, {"error": "invalid_grant", "error_description": form["refresh_token"]}
        self.renewals += 1
        tokens = {"id_token": self.id_token, "refresh_token": f"refresh+{self.renewals}"}
        return 200, {"access_token": "unused", "token_type": "Bearer", **tokens}

    @property
    def id_token(self):
        return jwt(self.renewals, 4_000_000_000)

    def user(self, **settings):
        settings = {
            "idp-issuer-url": self.url,
            "idp-certificate-authority": str(self.ca_file),
            "client-id": "cli",
            "client-secret": self.secret,
            "id-token": jwt(0, 1),
            "refresh-token": "refresh+0",
        } | settings
        given = {name: value for name, value in settings.items() if value}
        return {"auth-provider": {"name": "oidc", "config": given}}


@pytest.fixture
def issuers(tmp_path):
    made = []
    yield lambda **options: made.append(Issuer(tmp_path, **options)) or made[-1]
    for issuer in made:
        issuer.listener.shutdown()
        issuer.listener.server_close()


@pytest.mark.parametrize(
    ("options", "is_trusted"),
    [({}, True), ({"name": "IP:127.0.0.2"}, False), ({"days": "-1"}, False)],
    ids=["trusted", "other name", "expired"],
)
def test_a_server_that_is_its_own_authority(issuers, refusal, tmp_path, options, is_trusted):
    server = issuers(**options)
    assert ("noted" if is_trusted else "certificate") in refusal(kubeconfig(server, {"token": "a"}))
    kubectl(written(tmp_path, kubeconfig(server, {"token": "b"})), status=1)
    assert set(server.bearers) == ({"a", "b"} if is_trusted else set())


def test_a_p521_server_is_refused_for_what_it_is(issuers, refusal):
    server = issuers(algorithm=P521)
    assert "P-521" in refusal(kubeconfig(server, {"token": "a"}))
    unverified = {"certificate-authority": None, "insecure-skip-tls-verify": True}
    assert "noted" in refusal(kubeconfig(server, {"token": "a"}, **unverified))


@pytest.mark.parametrize(("secret", "id_token"), [("p@ss", jwt(0, 1)), (None, None)])
def test_renewed_oidc_tokens_are_saved_as_kubectl_saves_them(
    issuers, calicogen, tmp_path, secret, id_token
):
    issuer, stored = issuers(), []
    for program in (("kubectl", "get", "--raw", "/api"), (calicogen, "status")):
        issuer.renewals, issuer.bearers, issuer.secret = 0, [], secret
        config = kubeconfig(issuer, issuer.user(**{"id-token": id_token}))
        users = written(tmp_path, {"users": config.pop("users")}, "users")
        files = {"KUBECONFIG": f"{written(tmp_path, config)}:{users}"}
        for _ in range(2):
            run(*program, env=files, status=None)
        assert (issuer.renewals, set(issuer.bearers)) == (1, {issuer.id_token})
        stored.append(yaml.safe_load(users.read_text())["users"])
    assert stored[0] == stored[1]


def test_saving_keeps_the_files_comments_link_owner_and_mode(issuers, calicogen, tmp_path):
    issuer = issuers()
    file, link = written(tmp_path, kubeconfig(issuer, issuer.user())), tmp_path / "link"
    before = f"# mine\n{file.read_text()}"
    file.write_text(before)
    file.chmod(0o640)
    owner = NOBODY if os.geteuid() == 0 else os.geteuid()
    os.chown(file, owner, -1)
    link.symlink_to(file)
    with ThreadPoolExecutor() as threads:
        runs = threads.map(lambda _: calicogen("status", "--kubeconfig", link, status=2), range(4))
        assert all("noted" in done.stderr for done in runs)
    assert issuer.renewals == 1
    assert file.read_text() == before.replace("refresh+0", "refresh+1").replace(
        jwt(0, 1), issuer.id_token
    )
    assert (file.stat().st_uid, file.stat().st_mode & 0o777) == (owner, 0o640)


def test_a_refresh_token_that_is_spent_or_cannot_be_saved(issuers, refusal, calicogen):
    issuer = issuers()
    config = kubeconfig(issuer, issuer.user())
    piped = calicogen("status", "--kubeconfig", "/dev/stdin", stdin=json.dumps(config), status=2)
    assert "the new one cannot be saved in /dev/stdin" in piped.stderr
    said = refusal(config)
    assert "answered 400 Bad Request (invalid_grant); log in again" in said
    assert "refresh+" not in said + piped.stderr
