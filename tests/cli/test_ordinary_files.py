"""Every reader gives the same result for a file however it was saved, and names what is wrong."""

import json

import pytest
import yaml

FORMS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "comments": lambda text: ("# größe 安全\n" + text.replace("\n", " # remark\n")).encode(),
    "empty documents": lambda text: f"---\n---\n{text}---\n# nothing\n".encode(),
    "json": lambda text: json.dumps(yaml.safe_load(text), indent="\t").encode(),
    "merge keys": lambda text: ("<<: &all\n  " + text.replace("\n", "\n  ")).encode(),
}

# Each changes the second line of a file, which is `KEY: VALUE` below the first.
MISTAKES = {
    "a tab indents": lambda key, value: f"\t{key}: {value}",
    "non-breaking space": lambda key, value: f"  {key}:\u00a0{value}",
    "curly quote": lambda key, value: f"  {key}: \u201c{value}\u201d",
    "template": lambda key, value: f"  {key}: {{{{ value }}}}",
}


@pytest.fixture(params=["inventory", "manifest", "nomad spec", "kubeconfig"])
def reader(request, calicogen, tmp_path, file_server):
    """A valid file, and a function that gives a command's result and its complaint for some bytes."""
    path, out = tmp_path / "my files" / "größe 1.yml", tmp_path / "out"
    path.parent.mkdir()
    # Just enough of an API server for `status` to find no Calico on it.
    file_server.routes["/api/v1"] = b'{"resources": [{"name": "pods", "verbs": ["delete"]}]}'
    for workloads in ("daemonsets", "deployments"):
        file_server.routes[f"/apis/apps/v1/{workloads}"] = b'{"metadata": {}, "items": []}'
    text, command = {
        "inventory": (
            "installation:\n  variant: Calico\n  annotations: {owner: Zoë 安全}\n",
            ["render", path],
        ),
        "manifest": (
            "metadata:\n  name: a\n  annotations: {owner: Zoë 安全}\n"
            "apiVersion: projectcalico.org/v3\nkind: Tier\nspec: {order: 200}\n",
            ["render", path],
        ),
        "nomad spec": (
            "firewall:\n  cut_off: true\nhosts: {one: {address: 10.90.0.11, slot: 0}}\n"
            "networks: {web: {cidr: 192.168.3.0/24, slots: 8}}\n",
            ["nomad", "render", path, "--host", "one", "--out-dir", out],
        ),
        "kubeconfig": (
            "preferences:\n  colors: true\napiVersion: v1\nkind: Config\ncurrent-context: Zoë\n"
            f"clusters: [{{name: a, cluster: {{server: '{file_server.url}'}}}}]\n"
            "contexts: [{name: Zoë, context: {cluster: a, user: a}}]\n"
            "users: [{name: a, user: {token: a}}]\n",
            ["status", "--kubeconfig", path],
        ),
    }[request.param]

    def read(content):
        path.write_bytes(content)
        done = calicogen(*command, status=None)
        written = [file for file in sorted(out.rglob("*")) if file.is_file()]
        result = done.stdout + "".join(file.read_text() for file in written)
        for file in written:
            file.unlink()
        return result, done.stderr

    return text, read


@pytest.mark.parametrize("form", FORMS)
def test_an_ordinary_form_gives_the_same_result(reader, form):
    text, read = reader
    plain, complaint = read(text.encode())
    assert plain, complaint
    assert read(FORMS[form](text))[0] == plain


@pytest.mark.parametrize("cause", MISTAKES)
def test_a_wrong_form_is_refused_with_its_cause_and_line(reader, cause):
    text, read = reader
    lines = text.splitlines()
    lines[1] = MISTAKES[cause](*lines[1].strip().split(": "))
    result, complaint = read("\n".join(lines).encode())
    assert not result
    assert cause in complaint
    assert "größe 1.yml:2:" in complaint


def test_a_nomad_spec_names_the_wrong_letter_case(calicogen, tmp_path):
    spec = "networks: {}\nHosts: {one: {address: 10.90.0.11, slot: 0}}\n"
    command = ("nomad", "render", "-", "--host", "one", "--out-dir", tmp_path)
    complaint = calicogen(*command, stdin=spec, status=1).stderr
    assert "Letter case matters" in complaint
    assert "<stdin>:2:" in complaint
