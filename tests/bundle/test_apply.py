"""`crds apply` on a real API server."""

import json

import pytest

from bundles import WITHOUT_COLOUR, crd, instance, spec_schema, version
from support.machine import need, run, wait_for


@pytest.fixture
def apply(work, cluster):
    """Applies CRDs from a file, or else the spec."""

    def run_apply(*definitions, flags=(), **options):
        source = work.write("input.yaml", *definitions) if definitions else "crds.yml"
        return work.crds("apply", source, "--kubeconfig", cluster.kubeconfig, *flags, **options)

    return run_apply


@pytest.fixture
def live(cluster):
    def get(definition):
        name = definition["metadata"]["name"]
        return cluster.get(definition["apiVersion"], definition["kind"], name)

    return get


def wait_until_served(cluster, definition):
    """Until then the server writes to a new CRD's status, and an update of the CRD may conflict with that."""
    wait_for("the CRD to be served", lambda: cluster.serves(definition["spec"]))


def test_an_object_can_be_created_at_once_and_nothing_is_ever_deleted(apply, live, cluster, group):
    widgets, gadgets = crd("widgets", group), crd("gadgets", group)
    assert apply(widgets, flags=["--dry-run"]).stdout == f"would create widgets.{group}\n"
    assert live(widgets) is None
    apply(widgets)
    assert cluster.create(instance(widgets, {"size": 1})).ok
    apply(gadgets)
    assert live(widgets) is not None


def test_calicos_largest_crd_is_applied_and_then_unchanged(work, apply, upstream):
    source = {"calico": "3.32", "mirror": str(upstream), "include": ["installations.*", "tiers.*"]}
    work.spec({"calico": source})
    work.lock()
    assert apply().stdout.startswith("created installations.operator.tigera.io, tiers.")
    assert apply().stdout == "2 CRDs unchanged\n"


def test_what_the_server_drops_from_a_crd_is_no_change(apply, group):
    definition = crd(group=group, schema=spec_schema(size={"type": "integer", "nullable": False}))
    apply(definition)
    assert apply(definition).stdout == "1 CRD unchanged\n"


def test_data_loss_stops_the_run_before_any_write(work, apply, live, group):
    old, new, other = (
        crd(group=group),
        crd(group=group, schema=WITHOUT_COLOUR),
        crd("anvils", group),
    )
    apply(old)
    before = live(old)
    for flags in ([], ["--dry-run"]):
        complaint = apply(new, other, flags=flags, status=1).stderr
        assert "guard-data-loss" in complaint
        assert ".spec.colour" in complaint
    assert (live(old), live(other)) == (before, None)

    result = json.loads(apply(new, other, flags=["--allow", "data-loss", "-o", "json"]).stdout)
    assert [each["action"] for each in result["objects"]] == ["create", "update"]
    assert [each["path"] for each in result["changes"]] == [".spec.colour"]
    assert live(new)["spec"]["versions"] == new["spec"]["versions"]

    apply(old)
    work.write("new.yaml", new)
    work.spec(
        {"a": {"file": "new.yaml"}}, exceptions=[{"crd": "widgets.*", "path": ".spec.colour"}]
    )
    work.lock()
    assert f"updated widgets.{group}" in apply().stdout


def test_a_version_that_the_cluster_once_stored_cannot_be_allowed_away(apply, group):
    apply(crd(group=group))
    apply(crd(group=group, versions=[version(storage=False), version("v2")]))
    only_v2 = crd(group=group, versions=[version("v2")])
    assert "crd-upgrade-refused" in apply(only_v2, flags=["--allow", "data-loss"], status=1).stderr


def test_a_crd_that_the_server_rejects_stops_the_run_before_any_write(apply, live, group):
    field = {"type": "string", "x-kubernetes-validations": [{"rule": "self.nothing > 1"}]}
    good, bad = crd("anvils", group), crd("widgets", group, schema=spec_schema(a=field))
    assert f"widgets.{group}" in apply(good, bad, status=2).stderr
    assert live(good) is None


def test_a_kind_that_is_taken_fails_at_once_and_in_every_run(apply, group):
    apply(crd(group=group))
    for _ in range(2):
        complaint = apply(crd("others", group, names={"kind": "Widget"}), status=2).stderr
        assert f"does not accept the names of others.{group}" in complaint


def test_create_only_leaves_what_flux_has_taken_over(apply, live, cluster, group):
    widgets, gadgets = crd("widgets", group), crd("gadgets", group)
    apply(widgets, flags=["--create-only"])
    by_flux = crd("widgets", group, schema=WITHOUT_COLOUR)
    by_flux["metadata"]["labels"] = {"kustomize.toolkit.fluxcd.io/name": "crds"}
    before = cluster.apply(by_flux, manager="kustomize-controller")

    done = apply(widgets, gadgets, flags=["--create-only"])
    assert done.stdout == f"created gadgets.{group}; 1 CRD unchanged\n"
    assert live(widgets) == before
    assert "crd-managed-elsewhere" not in done.stderr
    assert "warning[crd-managed-elsewhere]: Flux manages" in apply(widgets).stderr


def test_a_label_that_leaves_the_spec_leaves_the_cluster(work, apply, live, group):
    work.write("a.yaml", definition := crd(group=group))
    for labels in ({"stage": "testing", "team": "net"}, {"team": "net"}):
        work.spec({"a": {"file": "a.yaml", "labels": labels}})
        work.lock()
        apply()
        assert live(definition)["metadata"]["labels"] == labels


def test_a_crd_taken_over_from_helm_outlives_the_release(work, apply, live, cluster, group):
    need("helm")
    belts = crd("belts", group)
    chart = work.chart(static=crd("cogs", group), templated=belts)
    helm = ("helm", "--kubeconfig", cluster.kubeconfig, "--namespace", "default")
    run(*helm, "install", "gear", chart, "--set", "extra=true")
    wait_until_served(cluster, belts)
    assert live(belts)["metadata"]["labels"] == {"app.kubernetes.io/managed-by": "Helm"}

    done = apply(belts)
    assert done.stdout == f"took over from Helm belts.{group}\n"
    assert "warning[crd-in-helm-release]: `helm uninstall gear` would still delete" in done.stderr
    assert live(belts)["metadata"]["annotations"] == {"helm.sh/resource-policy": "keep"}
    assert apply(belts).stdout == "1 CRD unchanged\n"
    sample = cluster.create(instance(belts, {"size": 1})).json()

    run(*helm, "upgrade", "gear", chart, "--set", "extra=false")
    run(*helm, "uninstall", "gear")
    assert "deletionTimestamp" not in live(belts)["metadata"]
    assert cluster.get(sample["apiVersion"], "Belt", "sample") == sample


def test_a_crd_that_helm_already_keeps_is_taken_over_without_a_warning(apply, cluster, group):
    by_helm = crd(group=group)
    kept = {"meta.helm.sh/release-name": "gear", "helm.sh/resource-policy": "keep"}
    by_helm["metadata"]["annotations"] = kept
    cluster.apply(by_helm, manager="helm")
    wait_until_served(cluster, by_helm)
    done = apply(crd(group=group))
    assert (done.stdout, done.stderr) == (f"took over from Helm widgets.{group}\n", "")


def test_the_protocol_builds_compares_and_applies(work, calicogen, cluster, group):
    old = str(work.write("old.yaml", crd(group=group)))
    new = str(work.write("new.yaml", crd(group=group, schema=WITHOUT_COLOUR)))
    assert calicogen.call("crds_build", crds=old)["result"] == [crd(group=group)]
    changes = calicogen.call("crds_diff", old=old, new=new)["result"]["changes"]
    assert [change["change"] for change in changes] == ["field_removed"]

    target = {"kubeconfig": str(cluster.kubeconfig)}
    assert calicogen.call("crds_apply", crds=[old], **target)["result"]["changed"] is True
    refused = calicogen.call("crds_apply", crds=new, **target)
    assert (refused["ok"], refused["diagnostics"][0]["code"]) == (False, "guard-data-loss")
    assert (
        "no guard `all`" in calicogen.call("crds_apply", crds=new, allow=["all"], **target)["error"]
    )
