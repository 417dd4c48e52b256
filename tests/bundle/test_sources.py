"""Each kind of source, with the real helm, kustomize and git."""

import json
import shutil

import pytest

from bundles import WITHOUT_COLOUR, crd, names, sha256, stream
from repositories import Repository
from support.cases import documents
from support.layers import read_tree
from support.machine import need

NAMESPACE = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "other"}}


def plurals(work, *arguments, **options):
    return [name.split(".")[0] for name in names(work.build(*arguments, **options).stdout)]


def test_a_folder_gives_the_crds_of_all_its_files(work):
    work.write("vendor/a.yml", NAMESPACE, crd("cogs"))
    work.write("vendor/deep/b.json", json.dumps({"kind": "List", "items": [crd("belts")]}))
    work.write("vendor/.hidden/c.yaml", crd("hiddens"))
    work.write("vendor/README.md", "{ not YAML")
    work.spec({"a": {"folder": "vendor"}})
    work.lock()
    assert plurals(work) == ["belts", "cogs"]
    work.write("vendor/new.yaml", crd())
    assert "has a new file, vendor/new.yaml" in work.build(status=1).stderr


def test_include_and_exclude(work):
    work.write("a.yaml", crd("cogs"), crd("belts"), crd("cogs", "other.org"))
    source = {"file": "a.yaml", "include": ["*.example.org", "cogs.*"], "exclude": ["belt?.*"]}
    work.spec({"a": source})
    work.lock()
    assert names(work.build().stdout) == ["cogs.example.org", "cogs.other.org"]
    work.spec({"a": {"file": "a.yaml", "exclude": ["belts"]}})
    complaint = work.lock("--update", status=1).stderr
    assert "pattern-matches-nothing" in complaint
    assert "belts.*" in complaint


def test_a_source_may_have_several_urls(work, site):
    site.routes.update({"/a.yaml": stream(crd("cogs")), "/b.yaml": stream(crd("belts"))})
    work.spec({"a": {"url": [f"{site.url}/a.yaml", f"{site.url}/b.yaml"]}})
    work.lock()
    assert plurals(work, "--offline") == ["belts", "cogs"]


@pytest.mark.parametrize(
    ("answer", "status", "complaint"),
    [
        ((404, b"gone"), 2, "answered 404"),
        (b"<!DOCTYPE html><h1>Sign in</h1>", 2, "is a web page"),
        (stream(NAMESPACE), 1, "error[no-crds]"),
        (stream(crd()).split(b"    storage")[0], 1, "invalid-crd"),
    ],
)
def test_a_url_that_gives_something_else(work, site, answer, status, complaint):
    site.routes["/a.yaml"] = answer
    work.spec({"a": {"url": f"{site.url}/a.yaml"}})
    assert complaint in work.lock(status=status).stderr


def test_a_calico_release_comes_from_a_mirror_and_is_pinned_to_its_patch(work, upstream):
    source = "{calico: 3.30, mirror: %s, include: [ippools.*]}"
    work.write("crds.yml", "sources:\n  calico: " + source % json.dumps(str(upstream)))
    work.lock()
    locked = work.locked()["sources"]["calico"]
    published = (upstream / "calico-3.30" / "operator-crds.yaml").read_bytes()
    assert (locked["version"], locked["files"][0]["sha256"]) == ("3.30.7", sha256(published))
    assert str(upstream) not in json.dumps(locked)
    work.write("crds.yml", "sources:\n  calico: " + source % "gone")
    assert plurals(work, "--offline") == ["ippools"]


def test_a_newer_calico_release_needs_its_digest(work):
    content = work.write("mirror/v3.99.0/manifests/operator-crds.yaml", crd()).read_bytes()
    source = {"calico": "3.99.0", "mirror": "mirror"}
    work.spec({"calico": source})
    assert "no sha256 is built in" in work.lock("--offline", status=1).stderr
    work.spec({"calico": {**source, "sha256": sha256(content)}})
    work.lock("--offline")
    assert plurals(work, "--offline") == ["widgets"]


def test_a_chart_in_a_folder_with_values_as_helm_reads_them(work):
    need("helm")
    chart = work.chart(static=crd("cogs"), templated=crd("belts"))
    for value, expected in (("no", ["cogs"]), ("yes", ["belts", "cogs"])):
        source = f"{{helm: {{chart: charts/1.0.0/gear, values: {{extra: {value}}}}}}}"
        work.write("crds.yml", f"sources:\n  gear: {source}\n")
        work.lock("--update")
        assert plurals(work) == expected
    assert not any(b"Secret" in content for content in read_tree(work.cache).values())

    (chart / "templates" / "broken.yaml").write_text('{{ fail "no such gear" }}')
    assert "stale-lock" in work.build(status=1).stderr
    assert "no such gear" in work.lock("--update", status=2).stderr
    assert "needs helm" in work.lock("--update", status=2, env={"PATH": ""}).stderr


def test_a_chart_repository_is_held_to_its_index(work, site):
    smaller = crd("cogs", schema=WITHOUT_COLOUR)
    work.publish(work.chart("1.0.0", static=crd("cogs"), templated=crd("belts")), site.root)
    work.publish(work.chart("2.0.0", static=smaller, templated=crd("belts")), site.root)

    def update(chart, number, **options):
        work.spec({"gear": {"helm": {"repo": site.url, "chart": chart, "version": number}}})
        return work.lock("--update", **options)

    assert "did you mean `gear`?" in update("gaer", "1.0.0", status=2).stderr
    assert "no version 3.0.0" in update("gear", "3.0.0", status=2).stderr
    update("gear", "1.0.0")
    shutil.rmtree(work.cache)
    report = update("gear", "2.0.0").stdout
    assert "gear: 1.0.0 -> 2.0.0" in report
    assert ".spec.colour" in report

    shutil.rmtree(work.cache)
    shutil.copy(site.root / "gear-2.0.0.tgz", site.root / "gear-1.0.0.tgz")
    assert "wrong-digest" in update("gear", "1.0.0", status=1).stderr


def registry(work, site):
    """Serve a chart as an OCI registry does. Returns the repository, the archive and the manifest's digest."""
    work.publish(work.chart(static=crd("cogs"), templated=crd("belts")), site.root)
    archive = (site.root / "gear-1.0.0.tgz").read_bytes()

    def published(media_type, content, *paths):
        def answer(request):
            request.send_response(200)
            request.send_header("Content-Type", media_type)
            request.send_header("Content-Length", str(len(content)))
            request.send_header("Docker-Content-Digest", digest)
            request.end_headers()
            if request.command == "GET":
                request.wfile.write(content)

        digest = f"sha256:{sha256(content)}"
        for path in (f"blobs/{digest}", f"manifests/{digest}", *paths):
            site.routes[f"/v2/charts/gear/{path}"] = answer
        return {"mediaType": media_type, "digest": digest, "size": len(content)}

    config = b'{"apiVersion": "v2", "name": "gear", "version": "1.0.0"}'
    manifest = {
        "schemaVersion": 2,
        "config": published("application/vnd.cncf.helm.config.v1+json", config),
        "layers": [published("application/vnd.cncf.helm.chart.content.v1.tar+gzip", archive)],
    }
    media_type = "application/vnd.oci.image.manifest.v1+json"
    listed = published(media_type, json.dumps(manifest).encode(), "manifests/1.0.0")
    return site.url.replace("http", "oci") + "/charts", archive, listed["digest"]


def test_a_chart_in_an_oci_registry(work, site):
    repo, archive, _ = registry(work, site)
    work.spec({"gear": {"helm": {"repo": repo, "chart": "gear", "version": "1.0.0"}}})
    work.lock()
    assert work.locked()["sources"]["gear"]["files"][0]["sha256"] == sha256(archive)
    site.stop()
    assert plurals(work) == ["cogs"]


def test_an_index_that_points_into_an_oci_registry(work, site):
    repo, archive, of_manifest = registry(work, site)
    work.spec({"gear": {"helm": {"repo": site.url, "chart": "gear", "version": "1.0.0"}}})

    def update(url, digest, **options):
        entry = {"version": "1.0.0", "urls": [url], "digest": digest}
        site.routes["/index.yaml"] = stream({"entries": {"gear": [entry]}})
        return work.lock("--update", **options)

    assert "wrong-digest" in update(f"{repo}/gear:1.0.0", "0" * 64, status=1).stderr
    update(f"{repo}/gear:1.0.0", sha256(archive))
    update(f"{repo}/gear:1.0.0", of_manifest)
    update(f"{repo}/gear", None)
    (locked,) = work.locked()["sources"]["gear"]["files"]
    assert locked == {"location": f"{repo}/gear:1.0.0", "sha256": sha256(archive)}
    shutil.rmtree(work.cache)
    assert plurals(work) == ["cogs"]
    assert plurals(work, "--offline") == ["cogs"]


def test_a_kustomize_base_with_a_url_builds_offline(work, site):
    need("kustomize")
    site.routes["/belts.yaml"] = stream(crd("belts"))
    work.write("common/cogs.yaml", crd("cogs"))
    work.write("common/kustomization.yaml", {"resources": ["cogs.yaml"]})
    base = {"resources": ["../common", f"{site.url}/belts.yaml"], "labels": [{"pairs": {"a": "b"}}]}
    work.write("base/kustomization.yaml", base)
    work.spec({"a": {"kustomize": "base"}})
    work.lock()
    built = work.build("--offline", env={"PATH": ""}).stdout
    assert [found["metadata"]["labels"] for found in documents(built)] == [{"a": "b"}] * 2

    shutil.rmtree(work.cache)
    assert "offline" in work.build("--offline", status=2).stderr
    site.routes["/belts.yaml"] = stream(crd("belts", scope="Namespaced"))
    assert "the lock says for belts.example.org" in work.build(status=1).stderr
    work.write("common/cogs.yaml", crd("cogs", scope="Namespaced"))
    assert "stale-lock" in work.build(status=1).stderr


@pytest.mark.parametrize("pin", ["commit", "ref"])
def test_a_kustomize_base_in_git_stays_at_its_commit(work, site, pin):
    repository = Repository(work, site, "repo")
    commit = repository.release(["a.yaml"], "config", a=crd("cogs"))
    revision = {"commit": commit, "ref": "main"}[pin]
    work.spec({"a": {"kustomize": {"git": repository.url, "path": "config", pin: revision}}})
    work.lock()
    assert work.locked()["sources"]["a"]["version"] == commit

    repository.release(["a.yaml"], "config", a=crd("belts"))
    shutil.rmtree(work.cache)
    assert plurals(work) == ["cogs"]
    assert plurals(work, "--offline", env={"PATH": ""}) == ["cogs"]
    work.lock("--update")
    assert plurals(work) == {"commit": ["cogs"], "ref": ["belts"]}[pin]
