"""Bases in git repositories that have submodules, or that hash with SHA-256."""

import shutil

import pytest

from bundles import crd, names
from repositories import Repository


@pytest.mark.parametrize("pin", ["commit", "ref"])
@pytest.mark.parametrize("place", ["url", "bare"])
def test_a_sha256_repository(work, site, pin, place):
    repository = Repository(work, site, "top", "sha256")
    commit = repository.release(["a.yaml"], a=crd("cogs"))
    revision = {"commit": commit, "ref": "main"}[pin]
    work.spec({"a": {"kustomize": {"git": str(getattr(repository, place)), pin: revision}}})
    work.lock()
    assert work.locked()["sources"]["a"]["version"] == commit
    repository.release(["a.yaml"], a=crd("belts"))
    shutil.rmtree(work.cache)
    assert names(work.build().stdout) == ["cogs.example.org"]


def test_a_sha1_repository_where_git_prefers_sha256(work, site):
    repository = Repository(work, site, "top")
    repository.release(["a.yaml"], a=crd("cogs"))
    work.spec({"a": {"kustomize": {"git": repository.url, "ref": "main"}}})
    work.lock(env={"GIT_DEFAULT_HASH": "sha256"})


@pytest.mark.parametrize(("place", "object_format"), [("url", "sha1"), ("bare", "sha256")])
def test_submodules_are_taken_at_their_pinned_commits(work, site, place, object_format):
    top, middle, inner = (Repository(work, site, name, object_format) for name in "tmi")
    inner.release(["a.yaml"], a=crd("cogs"))
    middle.add_submodule(inner, "inner", "../i.git")
    middle.release(["inner"])
    top.add_submodule(inner, "a gone one", "../gone.git")
    top.add_submodule(middle, "vendor/middle", "../m.git")
    top.release(["vendor/middle", "a.yaml"], a=crd("belts"))
    inner.release(["a.yaml"], a=crd("later"))

    base = {"git": str(getattr(top, place)), "ref": "main"}
    work.spec({"a": {"kustomize": base}, "b": {"kustomize": base | {"path": "vendor/middle"}}})
    work.lock()
    assert names(work.build().stdout) == ["belts.example.org", "cogs.example.org"]
    assert names(work.build("--target", "b").stdout) == ["cogs.example.org"]


def test_a_submodule_is_fetched_only_if_needed_and_never_from_this_machine(work, site):
    top, private = Repository(work, site, "top"), Repository(work, site, "private")
    private.release(["a.yaml"], a=crd("cogs"))
    top.add_submodule(private, "vendor", str(private.bare))
    top.release(["a.yaml"], a=crd("belts"))
    work.spec({"a": {"kustomize": {"git": top.url, "ref": "main"}}})
    work.lock()
    top.release(["vendor"])
    assert "'file' not allowed" in work.lock("--update", status=2).stderr
