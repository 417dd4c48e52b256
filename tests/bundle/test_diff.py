"""`crds diff` on Calico's real upgrades, and on small cases that a real API server confirms."""

import json

import pytest

from bundles import NUMBER, TEXT, WITHOUT_COLOUR, crd, instance, spec_schema, version
from support.cases import load
from support.machine import wait_for

EFFECTS = ["refused", "loses-data", "tightens", "changes-behaviour"]
EFFECT_OF = {
    "crd_removed": "loses-data",
    "field_removed": "loses-data",
    "default_added": "changes-behaviour",
    "map_type_changed": "changes-behaviour",
    "status_subresource_added": "changes-behaviour",
}
OPEN = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
BOX = {"type": "object", "properties": {"a": TEXT, "b": TEXT}}


def calico(upstream, release):
    return upstream / f"calico-{release}" / "operator-crds.yaml"


def brief(changes):
    return [(each["change"], each["effect"], each["version"], each["path"]) for each in changes]


@pytest.mark.parametrize("case", load("crd-upgrades.json"), ids=lambda case: case["to"])
def test_calicos_upgrades_have_exactly_the_recorded_changes(work, upstream, case):
    files = calico(upstream, case["from"]), calico(upstream, case["to"])
    found = json.loads(work.crds("diff", *files, "-o", "json", status=1).stdout)["changes"]
    ranks = [EFFECTS.index(change["effect"]) for change in found]
    assert ranks == sorted(ranks)
    for change in found:
        assert change.pop("effect") == EFFECT_OF.get(change["change"], "tightens")
        change.pop("rule", None)

    def ordered(changes):
        return sorted(json.dumps(change, sort_keys=True) for change in changes)

    assert ordered(found) == ordered(case["changes"])


def test_the_text_lists_what_loses_data_and_sums_up_the_rest(work, upstream):
    releases = ("calico:3.31", "calico:3.32", "--source", upstream)
    lines = work.crds("diff", *releases, status=1).stdout.splitlines()
    assert lines[0].startswith("Loses data")
    assert "    v1 .spec.nat-outgoing: the field is removed [field_removed]" in lines
    assert any(line.startswith("  131 x bound_added") for line in lines)
    assert len(lines) < 50
    in_full = work.crds("diff", *releases, "--all", status=1).stdout.splitlines()
    assert sum(line.startswith("    ") for line in in_full) == 380


def test_exit_status_and_exceptions(work):
    work.write("old.yaml", crd(schema=spec_schema(size=NUMBER, box=BOX, boxes=BOX)))
    smaller = {**BOX, "properties": {"a": TEXT}}
    new = crd(schema=spec_schema(size={**NUMBER, "maximum": 9}, box=smaller, boxes=smaller))
    work.write("new.yaml", new)
    assert work.crds("diff", "old.yaml", "old.yaml").stdout == "Nothing breaks.\n"
    work.crds("diff", "old.yaml", "new.yaml", "--fail-on", "refused")
    work.crds("diff", "old.yaml", "new.yaml", "--fail-on", "loses-data", status=1)
    work.write("empty.yaml", "a: b\n")
    for wrong in ("missing.yaml", "empty.yaml"):
        assert wrong in work.crds("diff", wrong, "new.yaml", status=2).stderr

    known = {"crd": "widgets.*", "path": ".spec.box", "change": "field_removed", "reason": "unused"}
    work.spec({"a": {"file": "new.yaml"}}, exceptions=[known])
    work.lock()
    for arguments in (["crds.yml"], ["new.yaml", "--spec", "crds.yml"]):
        found = json.loads(work.crds("diff", "old.yaml", *arguments, "-o", "json", status=1).stdout)
        assert [change["path"] for change in found["changes"]] == [".spec.boxes.b", ".spec.size"]
        assert [(each["path"], each["reason"]) for each in found["excepted"]] == [
            (".spec.box.b", "unused")
        ]


def install(work, cluster, definition):
    cluster.load_crds(work.write("live.yaml", definition))


def try_upgrade(cluster, definition):
    path = cluster.path_of(definition)
    content_type = "application/apply-patch+yaml"
    return cluster.request("PATCH", path, definition, content_type, fieldManager="tests")


@pytest.mark.parametrize(
    ("new", "expected", "objection"),
    [
        ({"scope": "Namespaced"}, ("scope_changed", "refused", None, None), "spec.scope"),
        ({"names": {"kind": "Thing"}}, ("kind_changed", "refused", None, None), "spec.names.kind"),
        ({"versions": [version("v2")]}, ("version_removed", "refused", "v1", None), "stored"),
    ],
    ids=["scope", "kind", "stored-version"],
)
def test_what_is_called_refused_is_refused(work, cluster, group, new, expected, objection):
    old, new = crd(group=group), crd(group=group, **new)
    assert brief(work.changes(old, new))[0] == expected
    install(work, cluster, old)
    answer = try_upgrade(cluster, new)
    assert answer.status == 422
    assert objection in answer.body["message"]


@pytest.mark.parametrize(
    ("versions", "change"),
    [
        ([version()], "version_removed"),
        ([version(), version("v1beta1", served=False, storage=False)], "version_unserved"),
    ],
    ids=["removed", "unserved"],
)
def test_a_served_version_that_goes_can_no_longer_be_read(work, cluster, group, versions, change):
    old = crd(group=group, versions=[version(), version("v1beta1", storage=False)])
    new = crd(group=group, versions=versions)
    assert brief(work.changes(old, new)) == [(change, "loses-data", "v1beta1", None)]
    install(work, cluster, old)
    cluster.create(instance(old, {"size": 1})).json()
    path = f"/apis/{group}/v1beta1/widgets/sample"
    assert cluster.request("GET", path).ok
    try_upgrade(cluster, new).json()
    wait_for("the version to go", lambda: cluster.request("GET", path).status == 404)


def test_a_moved_storage_version_drops_what_the_new_one_lacks(work, cluster, group):
    old = crd(group=group)
    same = crd(group=group, versions=[version(storage=False), version("v2")])
    new = crd(group=group, versions=[version(storage=False), version("v2", WITHOUT_COLOUR)])
    moved = ("storage_version_changed", "changes-behaviour", None, None)
    assert brief(work.changes(old, same)) == [moved]
    lost = ("field_removed", "loses-data", "v2", ".spec.colour")
    assert brief(work.changes(old, new)) == [lost, moved]

    install(work, cluster, old)
    sample = instance(old, {"size": 1, "colour": "red"})
    cluster.create(sample).json()
    assert try_upgrade(cluster, new).json()["status"]["storedVersions"] == ["v1", "v2"]
    wait_for("the field to go", lambda: "colour" not in cluster.patch(sample, {})["spec"])


def with_field(group, field):
    return crd(group=group, schema=spec_schema(field=field))


@pytest.mark.parametrize(
    ("old", "new", "value", "change", "path"),
    [
        (BOX, {**BOX, "properties": {"a": TEXT}}, {"b": "x"}, "field_removed", ".b"),
        ({"type": "object", "additionalProperties": TEXT}, BOX, {"c": "x"}, "field_removed", ".*"),
        (OPEN, BOX, {"c": "x"}, "unknown_fields_pruned", ""),
        (BOX, TEXT, {"a": "x"}, "type_changed", ""),
    ],
    ids=["field", "map", "unknown-fields", "type"],
)
def test_what_loses_data_does(work, cluster, group, old, new, value, change, path):
    old, new = with_field(group, old), with_field(group, new)
    assert brief(work.changes(old, new)) == [(change, "loses-data", "v1", f".spec.field{path}")]
    install(work, cluster, old)
    sample = instance(old, {"field": value})
    assert cluster.create(sample).json()["spec"] == {"field": value}
    try_upgrade(cluster, new).json()

    def stored():
        return cluster.request("GET", cluster.path_of(sample)).json()["spec"]

    wait_for("the value to vanish", lambda: stored() == {"field": {}})


def array(item, **more):
    return {"type": "array", "items": item, **more}


def keyed(*keys):
    item = {**BOX, "required": ["a", "b"]}
    return array(item, **{"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": keys})


NARROWER = {
    "type_changed": (TEXT, NUMBER, "x"),
    "pattern_changed": ({**TEXT, "pattern": "^a"}, {**TEXT, "pattern": "^b"}, "a"),
    "format_changed": ({**TEXT, "format": "ipv4"}, {**TEXT, "format": "ipv6"}, "192.0.2.1"),
    "bound_tightened": (
        {**NUMBER, "minimum": 1},
        {**NUMBER, "minimum": 1, "exclusiveMinimum": True},
        1,
    ),
    "bound_added": (NUMBER, {**NUMBER, "multipleOf": 2}, 1),
    "nullable_removed": (array({**TEXT, "nullable": True}), array(TEXT), [None]),
    "list_keys_changed": (keyed("a", "b"), keyed("a"), [{"a": "", "b": "1"}, {"a": "", "b": "2"}]),
    "combinator_changed": (BOX, {**BOX, "oneOf": [{"required": ["a"]}, {"required": ["b"]}]}, {}),
}


@pytest.mark.parametrize("change", NARROWER)
def test_what_narrows_a_schema_makes_the_server_refuse(work, cluster, group, change):
    old, new, value = NARROWER[change]
    old, new = with_field(group, old), with_field(group, new)
    assert [found["change"] for found in work.changes(old, new)] == [change]
    install(work, cluster, old)
    sample = instance(old, {"field": value})
    assert cluster.create(sample, dry_run=True).ok
    try_upgrade(cluster, new).json()
    wait_for("a refusal", lambda: cluster.create(sample, dry_run=True).status == 422)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (NUMBER, {"type": "number"}),
        (TEXT, {"x-kubernetes-int-or-string": True, "anyOf": [NUMBER, TEXT]}),
        ({**NUMBER, "format": "int32", "maximum": 1}, {**NUMBER, "format": "int64", "maximum": 2}),
        ({**TEXT, "enum": ["a"]}, {**TEXT, "allOf": [{"enum": ["a", "b"]}, {"enum": ["b", "a"]}]}),
        ({**TEXT, "pattern": "a", "description": "old"}, {**TEXT, "description": "new"}),
        ({**BOX, "required": ["a"]}, OPEN),
        (BOX, {"type": "object", "additionalProperties": TEXT}),
        (array(TEXT), array(TEXT, **{"x-kubernetes-list-type": "atomic"})),
    ],
)
def test_a_loosening_is_no_change(work, group, old, new):
    assert work.changes(with_field(group, old), with_field(group, new)) == []


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ({**TEXT, "default": "a"}, {**TEXT, "default": "b"}, "default_changed"),
        ({**TEXT, "default": "a"}, TEXT, "default_removed"),
        (TEXT, {**TEXT, "x-kubernetes-future": True}, "unknown_keyword_changed"),
    ],
)
def test_other_changes_of_a_field(work, group, old, new, change):
    found = work.changes(with_field(group, old), with_field(group, new))
    assert brief(found) == [(change, "changes-behaviour", "v1", ".spec.field")]


def test_other_changes_of_a_crd(work):
    scale = {"specReplicasPath": ".spec.size", "statusReplicasPath": ".status.size"}
    rich = version(
        subresources={"status": {}, "scale": scale}, selectableFields=[{"jsonPath": ".spec.size"}]
    )
    old = crd(names={"shortNames": ["wd"]}, versions=[rich], conversion={"strategy": "Webhook"})
    assert {found["change"] for found in work.changes(old, crd())} == {
        "name_removed",
        "conversion_changed",
        "status_subresource_removed",
        "scale_subresource_changed",
        "selectable_field_removed",
    }
