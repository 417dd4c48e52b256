"""`crds build`: reproducible output, and failures that leave the old output whole."""

import os
import shutil

import pytest

from bundles import crd, names, sha256, spec_schema, stream
from support.cases import documents
from support.layers import read_tree
from support.machine import need, need_root, run

REMOTE = stream(crd("gadgets"))


@pytest.fixture
def built(work, site):
    """A locked spec with a file and a URL, built into out/."""
    site.routes["/gadgets.yaml"] = REMOTE
    work.write("widgets.yaml", crd())
    work.spec({"local": {"file": "widgets.yaml"}, "remote": {"url": f"{site.url}/gadgets.yaml"}})
    work.lock()
    work.build("--out-dir", "out")
    return work


def fails(work, *arguments, status):
    """The complaint of a build that must change neither the output nor the lock."""
    before = read_tree(work.folder)
    done = work.build("--out-dir", "out", *arguments, status=status)
    assert read_tree(work.folder) == before
    assert work.build(*arguments, status=status).stdout == ""
    return done.stderr


def test_file_url_and_chart_build_the_same_offline_and_establish(work, site, cluster, group):
    need("helm", "kustomize")
    work.write("widgets.yaml", crd("widgets", group))
    site.routes["/gadgets.yaml"] = stream(crd("gadgets", group))
    work.publish(work.chart(static=crd("cogs", group), templated=crd("belts", group)), site.root)
    chart = {"repo": site.url, "chart": "gear", "version": "1.0.0", "values": {"extra": True}}
    sources = {
        "local": {"file": "widgets.yaml"},
        "remote": {"url": f"{site.url}/gadgets.yaml"},
        "gear": {"helm": chart},
    }
    targets = {"none": [], "first": ["local"], "second": ["first", "local", "gear"]}
    work.spec(sources, targets=targets)
    work.lock()

    built = work.build().stdout
    assert names(built) == [f"{name}.{group}" for name in ("belts", "cogs", "gadgets", "widgets")]
    assert work.build().stdout == built
    shutil.rmtree(work.cache)
    assert work.build().stdout == built
    site.stop()
    assert work.build().stdout == built
    assert work.build("--offline", env={"PATH": ""}).stdout == built

    for target in [*targets, "all"]:
        work.build("--target", target, "--out-dir", target)
        from_folder = documents(run("kustomize", "build", work.folder / target).stdout)
        assert from_folder == documents(work.build("--target", target).stdout)

    def on_cluster():
        kind = ("apiextensions.k8s.io/v1", "CustomResourceDefinition")
        return [cluster.get(*kind, name) for name in names(built)]

    apply = ("apply", "crds.yml", "--kubeconfig", cluster.kubeconfig)
    assert work.crds(*apply).stdout.startswith("created belts.")
    first = on_cluster()
    for live in first:
        conditions = {each["type"]: each["status"] for each in live["status"]["conditions"]}
        assert conditions["Established"] == "True"
    assert work.crds(*apply).stdout == "4 CRDs unchanged\n"
    assert on_cluster() == first


def test_a_file_that_changed_at_its_url_is_refused(built, site):
    shutil.rmtree(built.cache)
    site.routes["/gadgets.yaml"] = other = stream(crd("gizmos"))
    complaint = fails(built, status=1)
    assert "wrong-digest" in complaint
    assert f"expected {sha256(REMOTE)}" in complaint
    assert sha256(other) in complaint


def test_a_truncated_download_is_refused(built, site):
    def cut_short(request):
        request.send_response(200)
        request.send_header("Content-Length", str(len(REMOTE)))
        request.end_headers()
        request.wfile.write(REMOTE[:40])

    shutil.rmtree(built.cache)
    site.routes["/gadgets.yaml"] = cut_short
    assert f"cut short after 40 of {len(REMOTE)} bytes" in fails(built, status=2)


def test_a_damaged_cache_entry_is_reported_and_lock_repairs_it(built):
    entry = built.cache / "sha256" / sha256(REMOTE)
    entry.write_bytes(REMOTE.replace(b"Cluster", b"Namespaced"))
    complaint = fails(built, status=2)
    assert "damaged-cache" in complaint
    assert "source `remote`" in complaint
    built.lock()
    assert entry.read_bytes() == REMOTE
    built.build("--out-dir", "out", "--check")


def test_offline_a_miss_names_the_source(built, site):
    shutil.rmtree(built.cache)
    site.requests.clear()
    complaint = fails(built, "--offline", status=2)
    assert "error[source-unavailable]: source `remote`" in complaint
    assert "not in the cache" in complaint
    assert names(built.build("--offline", "--target", "local").stdout) == ["widgets.example.org"]
    assert site.requests == []


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (lambda sources: sources.update(new={"file": "widgets.yaml"}), "`new` is not in the lock"),
        (lambda sources: sources.pop("local"), "still holds the source `local`"),
        (lambda sources: sources["local"].update(file="b.yaml"), "was locked as widgets.yaml"),
        (lambda sources: sources["local"].update(include=["w*"]), "`local` has other settings"),
        (lambda sources: sources["remote"].update(sha256="0" * 64), "asks for the sha256 000"),
    ],
)
def test_an_edited_spec_makes_the_lock_stale(built, edit, reason):
    sources = documents((built.folder / "crds.yml").read_bytes())[0]["sources"]
    edit(sources)
    built.spec(sources)
    complaint = fails(built, status=1)
    assert "stale-lock" in complaint
    assert reason in complaint
    assert reason in built.lock(status=1).stderr


def test_an_edited_file_makes_the_lock_stale(built):
    built.write("widgets.yaml", crd(scope="Namespaced"))
    assert "`local` has changed in widgets.yaml" in fails(built, status=1)


def test_a_build_needs_a_lock(built):
    (built.folder / "crds.yml.lock").unlink()
    assert "the spec is not locked" in fails(built, status=1)


def test_a_cycle_of_targets_is_shown(built):
    with (built.folder / "crds.yml").open("a") as spec:
        spec.write("targets:\n  a: [local, b]\n  b: [c]\n  c: [a]\n")
    complaint = fails(built, status=1)
    assert "error[target-cycle]: the targets form a cycle: a -> b -> c -> a" in complaint
    assert "crds.yml:9:7" in complaint


def test_check_finds_every_kind_of_stale_output(built):
    out = built.folder / "out"
    whole = read_tree(out)
    built.build("--out-dir", "out", "--check")
    shutil.copy(out / "widgets.example.org.yaml", out / "old.example.org.yaml")
    (out / "widgets.example.org.yaml").write_text("edited\n")
    (out / "gadgets.example.org.yaml").unlink()
    stale = read_tree(out)

    complaint = built.build("--out-dir", "out", "--check", status=1).stderr
    assert complaint.count("error[stale-output]") == 3
    assert "old.example.org.yaml is left over" in complaint
    assert "widgets.example.org.yaml differs" in complaint
    assert "gadgets.example.org.yaml is missing" in complaint
    assert read_tree(out) == stale
    built.build("--out-dir", "out")
    assert read_tree(out) == whole


def test_a_stream_can_be_written_to_a_file_and_checked(built):
    built.build("--out-file", "dist/all.yaml", "--check", status=1)
    built.build("--out-file", "dist/all.yaml")
    assert (built.folder / "dist/all.yaml").read_text() == built.build().stdout
    built.build("--out-file", "dist/all.yaml", "--check")
    built.build("--out-file", "dist/all.yaml", "--check", "--target", "local", status=1)


def test_a_build_removes_only_its_own_files(built):
    built.write("out/notes.yaml", "mine: true\n")
    built.build("--out-dir", "out", "--target", "local")
    files = sorted(path.name for path in (built.folder / "out").iterdir())
    assert files == ["kustomization.yaml", "notes.yaml", "widgets.example.org.yaml"]


@pytest.mark.parametrize(
    "name", ["kustomization.yaml", "kustomization.yml", "widgets.example.org.yaml"]
)
def test_a_first_build_replaces_no_file_of_the_users(built, name):
    mine = built.write(f"apps/{name}", "mine: true\n")
    assert f"{name} was not written by" in built.build("--out-dir", "apps", status=2).stderr
    assert read_tree(mine.parent) == {name: b"mine: true\n"}


def test_protection_labels_and_upstream_annotations(work):
    upstream = crd("routes", "gateway.networking.k8s.io")
    approval = {"api-approved.kubernetes.io": "unapproved, for a test"}
    options = {"argocd.argoproj.io/sync-options": "Validate=false,Prune=true"}
    upstream["metadata"]["annotations"] = {**approval, **options, "helm.sh/hook": "pre-install"}
    upstream["metadata"]["creationTimestamp"] = None
    upstream["status"] = {"storedVersions": []}
    work.write("routes.yaml", upstream)
    work.write("crds.yml", "sources:\n  a: {file: routes.yaml, labels: {version: 1.10}}\n")
    work.lock()
    (built,) = documents(work.build().stdout)
    assert "status" not in built
    assert built["metadata"] == {
        "name": "routes.gateway.networking.k8s.io",
        "labels": {"version": "1.10"},
        "annotations": {
            **approval,
            "kustomize.toolkit.fluxcd.io/prune": "disabled",
            "argocd.argoproj.io/sync-options": (
                "Prune=false,Delete=false,ServerSideApply=true,Validate=false"
            ),
            "helm.sh/resource-policy": "keep",
        },
    }
    work.spec({"a": {"file": "routes.yaml"}}, protect=[])
    assert documents(work.build().stdout)[0]["metadata"]["annotations"] == {**approval, **options}


@pytest.mark.parametrize(
    ("other", "detail"),
    [
        (
            crd(schema=spec_schema(size={"type": "string"}, colour={"type": "string"})),
            "spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.size.type",
        ),
        (crd("others", names={"kind": "Widget"}), "both claim the kind `Widget`"),
        (crd("others", names={"shortNames": ["widget"]}), "both claim the name `widget`"),
    ],
)
def test_a_conflict_names_both_sources(work, other, detail):
    work.write("a.yaml", crd())
    work.write("b.yaml", other)
    work.spec({"first": {"file": "a.yaml"}, "second": {"file": "b.yaml"}})
    assert "the target `all` cannot be built" in work.lock().stderr
    complaint = work.build(status=1).stderr
    for part in ("crd-conflict", "`first`", "`second`", detail):
        assert part in complaint
    work.build("--target", "second")


def test_another_group_may_have_the_same_kind_and_short_name(work):
    same_names = [crd(group=group, names={"shortNames": ["wd"]}) for group in ("a.org", "b.org")]
    work.write("a.yaml", *same_names)
    work.spec({"a": {"file": "a.yaml"}})
    work.lock()
    assert names(work.build().stdout) == ["widgets.a.org", "widgets.b.org"]


def test_calicos_own_duplicates_merge(work, upstream):
    files = ("operator-crds.yaml", "v3_projectcalico_org.yaml")
    work.spec({name: {"calico": "3.33", "manifest": name} for name in files})
    work.lock("--source", upstream)
    each = [set(source["crds"]) for source in work.locked()["sources"].values()]
    assert len(each[0] & each[1]) == 9

    built = documents(work.build("--offline").stdout)
    assert [found["metadata"]["name"] for found in built] == sorted(each[0] | each[1])
    published = documents((upstream / "calico-3.33" / files[0]).read_bytes())
    specs = {found["metadata"]["name"]: found["spec"] for found in built}
    assert all(specs[found["metadata"]["name"]] == found["spec"] for found in published)


def test_root_leaves_a_users_lock_and_output_to_that_user(work):
    need_root()

    def run_all(definition):
        work.write("a.yaml", definition)
        work.lock("--update")
        work.build("--out-dir", "out")
        work.build("--out-file", "all.yaml")
        return read_tree(work.folder)

    work.spec({"a": {"file": "a.yaml"}})
    before = run_all(crd())
    paths = [work.folder / name for name in before]
    for path in paths:
        os.chown(path, 1234, 5678)
        path.chmod(0o640)
    after = run_all(crd(scope="Namespaced"))
    assert sum(after[name] != before[name] for name in after) == 4
    stats = [(work.folder / name).stat() for name in after]
    assert {(stat.st_uid, stat.st_gid, stat.st_mode & 0o777) for stat in stats} == {
        (1234, 5678, 0o640)
    }
