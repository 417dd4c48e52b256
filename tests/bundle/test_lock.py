"""`crds lock`: only an update changes the lock, and it says what would break."""

import shutil

import pytest

from bundles import WITHOUT_COLOUR, crd, sha256, stream, version

SMALLER = crd(schema=WITHOUT_COLOUR)


def test_a_lock_is_sorted_and_stable(work, site):
    site.routes["/z.yaml"] = content = stream(crd("widgets"), crd("gadgets"))
    work.write("a.yaml", crd("cogs", versions=[version("v1beta1", storage=False), version()]))
    work.spec({"z": {"url": f"{site.url}/z.yaml"}, "a": {"file": "a.yaml"}})
    work.lock()
    lock = work.locked()
    assert lock["version"] == 1
    assert list(lock["sources"]) == ["a", "z"]
    assert list(lock["sources"]["z"]["crds"]) == ["gadgets.example.org", "widgets.example.org"]
    assert lock["sources"]["z"]["files"][0]["sha256"] == sha256(content)
    cogs = lock["sources"]["a"]["crds"]["cogs.example.org"]
    assert (cogs["served"], cogs["storage"]) == (["v1beta1", "v1"], "v1")

    written = (work.folder / "crds.yml.lock").read_bytes()
    work.lock("--update")
    assert (work.folder / "crds.yml.lock").read_bytes() == written
    work.calicogen("crds", "lock", work.folder / "crds.yml", "--update", "--dry-run")


def test_a_wrong_digest_in_the_spec_writes_no_lock(work, site):
    site.routes["/a.yaml"] = stream(crd())
    work.spec({"a": {"url": f"{site.url}/a.yaml", "sha256": "ab" * 32}})
    assert "wrong-digest" in work.lock(status=1).stderr
    assert not (work.folder / "crds.yml.lock").exists()


def test_only_an_update_follows_a_url_and_it_prints_what_breaks(work, site):
    site.routes["/a.yaml"] = stream(crd(), crd("gadgets"))
    work.spec({"a": {"url": f"{site.url}/a.yaml"}})
    work.lock()
    before = work.locked()
    site.routes["/a.yaml"] = stream(SMALLER)
    work.lock()
    preview = work.lock("--update", "--dry-run", status=1).stdout
    assert work.locked() == before

    report = work.lock("--update").stdout
    assert report == preview
    assert "a: 1 CRD changed and 1 CRD removed" in report
    assert "v1 .spec.colour: the field is removed" in report
    assert "gadgets.example.org\n    the CRD is removed" in report
    assert list(work.locked()["sources"]["a"]["crds"]) == ["widgets.example.org"]


def test_an_update_fetches_the_old_revision_again_for_the_comparison(work, site):
    site.routes.update({"/1.yaml": stream(crd()), "/2.yaml": stream(SMALLER)})
    work.spec({"a": {"url": f"{site.url}/1.yaml"}})
    work.lock()
    shutil.rmtree(work.cache)
    work.spec({"a": {"url": f"{site.url}/2.yaml"}})
    done = work.lock("--update")
    assert ".spec.colour" in done.stdout
    assert "old-crds-unavailable" not in done.stderr


def test_an_update_says_when_the_old_revision_is_gone(work):
    work.write("a.yaml", crd())
    work.spec({"a": {"file": "a.yaml"}})
    work.lock()
    shutil.rmtree(work.cache)
    work.write("a.yaml", crd(versions=[version("v2")]))
    done = work.lock("--update")
    assert "old-crds-unavailable" in done.stderr
    assert "v1: removed, yet objects are stored in it" in done.stdout


def test_a_crd_that_moves_to_another_source_is_not_removed(work):
    work.write("a.yaml", crd())
    work.spec({"old": {"file": "a.yaml"}})
    work.lock()
    work.spec({"new": {"file": "a.yaml"}})
    assert "Nothing breaks" in work.lock("--update").stdout


@pytest.mark.parametrize(
    ("stage", "is_lost"), [(["testing"], True), (["testing", "stable"], False)]
)
def test_a_crd_is_removed_when_a_target_loses_it(work, stage, is_lost):
    sources = {name: {"file": f"{name}.yaml"} for name in ("testing", "stable")}
    for name in sources:
        work.write(f"{name}.yaml", crd(), crd("gadgets"))
    work.spec(sources, targets={"stage": stage})
    work.lock()
    work.write("testing.yaml", crd())
    assert ("[crd_removed]" in work.lock("--update").stdout) == is_lost


def test_an_update_of_one_source_keeps_the_others(work, site):
    site.routes.update({"/a.yaml": stream(crd()), "/b.yaml": stream(crd("gadgets"))})
    work.spec({name: {"url": f"{site.url}/{name}.yaml"} for name in "ab"})
    work.lock()
    before = work.locked()["sources"]
    site.routes.update({"/a.yaml": stream(SMALLER), "/b.yaml": stream(crd("gizmos"))})
    work.lock("--update", "--only", "a")
    after = work.locked()["sources"]
    assert after["a"] != before["a"]
    assert after["b"] == before["b"]
    assert "no source `c`" in work.lock("--update", "--only", "c", status=1).stderr


@pytest.mark.parametrize(
    ("text", "code", "update_status"),
    [
        ("<<<<<<< ours\nversion: 1\n=======\n", "yaml-syntax", 0),
        ("version: 2\nsomething: new\n", "unknown-lock-format", 1),
    ],
)
def test_a_broken_lock_can_be_replaced_and_a_newer_one_cannot(work, text, code, update_status):
    work.write("a.yaml", crd())
    work.spec({"a": {"file": "a.yaml"}})
    lock = work.write("crds.yml.lock", text)
    assert code in work.build(status=1).stderr
    work.lock("--update", status=update_status)
    assert (lock.read_text() == text) == (update_status != 0)


def test_credentials_reach_the_server_and_nothing_else(work, site):
    def guarded(request):
        allowed = request.headers["Authorization"] == "Basic bWU6aHVudGVyMg=="
        request.send_response(200 if allowed else 401)
        request.end_headers()
        request.wfile.write(stream(crd()))

    site.routes["/a.yaml"] = guarded
    url = site.url.replace("://", "://me:hunter2@")
    work.spec({"a": {"url": f"{url}/a.yaml?token=hunter2"}})
    work.lock()
    assert "hunter2" not in (work.folder / "crds.yml.lock").read_text()

    failures = {f"{{url: '{url}/b.yaml'}}": 2, f"{{url: '{url}/a.yaml', include: [x]}}": 1}
    for source, status in failures.items():
        work.write("crds.yml", f"sources:\n  a: {source}\n")
        done = work.lock("--update", status=status)
        assert "hunter2" not in done.stdout + done.stderr
