"""`validate --crds`: the verdicts of a real API server, for Calico's CRDs and for any others."""

import json

import pytest

from bundles import NUMBER, TEXT, crd, instance, spec_schema, version
from support.cases import load


def verdicts(work, crds, objects):
    """The errors of the layer `crd` for each object, from one run."""
    for index, found in enumerate(objects):
        work.write(f"objects/{index}.json", json.dumps(found))
    flags = [word for path in crds for word in ("--crds", path)]
    findings = {f"objects/{index}.json": [] for index in range(len(objects))}
    for found in work.calicogen.diagnostics("objects", *flags, cwd=work.folder):
        assert found["code"] != "crd-rule-skipped", found
        if (found["layer"], found["severity"]) == ("crd", "error"):
            findings[found["file"]].append(found)
    return list(findings.values())


def test_calicos_crds_give_the_recorded_verdicts(work, upstream):
    cases = load("apiserver.jsonl")
    crds = [
        upstream / "calico-3.33" / name
        for name in ("operator-crds.yaml", "v3_projectcalico_org.yaml")
    ]
    found = verdicts(work, crds, [case["manifest"] for case in cases])
    wrong = {
        case["name"]: errors
        for case, errors in zip(cases, found, strict=True)
        if bool(errors) != (case["verdict"] == "reject")
    }
    assert wrong == {}
    assert any(error["code"] == "crd-rule-failed" for errors in found for error in errors)


def ruled(schema, rule, **more):
    """The schema with one CEL rule."""
    return {**schema, "x-kubernetes-validations": [{"rule": rule, **more}]}


def box(**fields):
    return {"type": "object", "properties": fields}


def formatted(name):
    return {**TEXT, "format": name}


def matching(pattern):
    return {**TEXT, "pattern": pattern}


SHORT = {"type": "array", "maxItems": 5, "items": NUMBER}
WORD = {**TEXT, "maxLength": 9}
BOXES = {**SHORT, "items": box(a=NUMBER)}
TAGS = {"type": "object", "maxProperties": 5, "additionalProperties": NUMBER}
EMBEDDED = {
    "type": "object",
    "x-kubernetes-embedded-resource": True,
    "x-kubernetes-preserve-unknown-fields": True,
}

# For each field: its schema, a value that the server accepts, and those that it refuses.
FIELDS = {
    "optional": (ruled(box(a=NUMBER), "self.?a.orValue(1) > 0"), {}, {"a": 0}),
    "chain": (
        ruled(box(a=box(b=NUMBER)), "self.?a.b.orValue(1) > 0 && self.?a.?b.orValue(1) > 0"),
        {"a": {}},
        {"a": {"b": 0}},
    ),
    "same": (
        ruled(box(a=NUMBER), "self.?a == optional.of(1) || !(self.?a != optional.none())"),
        {},
        {"a": 0},
    ),
    "equal": (ruled(box(a=NUMBER, b=NUMBER), "self.?a == self.?b"), {"a": 1, "b": 1}, {"a": 1}),
    "letters": (ruled(WORD, "self.size() <= 4 && size(self) > 1"), "größ", "größe", "日"),
    "ascii": (ruled(WORD, r"self.matches(r'^\d[\w-.]\S$')"), "1a.", "\u0661a.", "1ä."),
    "some": (ruled(BOXES, "self.exists(item, item.a == 1)"), [{}, {"a": 1}], [{}], [{"a": 2}]),
    "every": (ruled(BOXES, "!self.all(item, item.a == 1)"), [{}, {"a": 2}], [{}], [{"a": 1}]),
    "names": (ruled(TAGS, "self.all(key, self[key] > 0)"), {"a": 1}, {"a": 1, "b": 0}),
    "absent": (ruled(box(a=NUMBER), "self.a > 0"), {"a": 1}, {}),
    "absorbed": (ruled(box(a=NUMBER, b=NUMBER), "self.a > 0 || self.b > 0"), {"b": 1}, {"b": 0}),
    "defaulted": (ruled(box(a={**NUMBER, "default": 2}), "self.a == 2"), {}, {"a": 3}),
    "underscore": (ruled(box(a_b=NUMBER), "self.a_b > 0"), {"a_b": 1}, {"a_b": 0}),
    "dash": (ruled(box(**{"a-b": NUMBER}), "self.a__dash__b > 0"), {"a-b": 1}, {"a-b": 0}),
    "reserved": (
        ruled(box(namespace=TEXT), "has(self.namespace) && self.__namespace__ != ''"),
        {"namespace": "a"},
        {},
    ),
    "double": (ruled({"type": "number"}, "self * 2.0 == 4.0"), 2, 2.5),
    "nullable": (ruled({**TEXT, "nullable": True}, "self.size() > 1"), None, "a"),
    "transition": (ruled({**NUMBER, "minimum": 0}, "self > oldSelf"), 1, -1),
    "first": (ruled(NUMBER, "oldSelf.hasValue() || self == 1", optionalOldSelf=True), 1, 2),
    "items": ({**SHORT, "items": ruled(NUMBER, "self != 2")}, [1], [1, 2]),
    "macros": (ruled(SHORT, "self.all(a, self.exists_one(b, a == b))"), [1, 2], [1, 1]),
    "keys": (ruled(TAGS, "'a.b' in self && self['a.b'] == 1"), {"a.b": 1}, {"a": 1}),
    "values": ({**TAGS, "additionalProperties": ruled(NUMBER, "self > 0")}, {"a": 1}, {"a": 0}),
    "lasting": (ruled(formatted("duration"), "self < duration('1h')"), "90s", "2h", "soon"),
    "moment": (
        ruled(formatted("date-time"), "self > timestamp('2020-01-01T00:00:00Z')"),
        "2021-01-01T00:00:00Z",
        "2019-01-01T00:00:00Z",
    ),
    "either": (
        ruled({"x-kubernetes-int-or-string": True}, "type(self) == int ? self > 0 : self == 'all'"),
        "all",
        0,
        "none",
    ),
    "range": (ruled({**TEXT, "maxLength": 43}, "cidr(self).prefixLength() > 8"), "10.0.0.0/9", "x"),
    "amount": (ruled({**TEXT, "maxLength": 9}, "quantity(self).isInteger()"), "1Ki", "1m"),
    "choice": ({**box(a=TEXT, b=TEXT), "oneOf": [{"required": ["a"]}]}, {"a": ""}, {"b": ""}),
    "settled": (
        {
            **box(a={**TEXT, "default": "x"}),
            "oneOf": [{"properties": {"a": {"enum": [value]}}} for value in "xy"],
        },
        {},
        {"a": "z"},
    ),
    "embedded": (EMBEDDED, {"apiVersion": "v1", "kind": "A", "b": 1}, {"kind": "A"}),
    "word": (matching(r"^[\w-.]+$"), "a-.", "/", "ä"),
    "named": (matching("^[[:alpha:]][^[:space:][:punct:]]$"), "a1", "1a", "a ", "a{"),
    "negated": (matching("^[[:^space:]]+$"), "äb!", "a c"),
    "braces": (matching(r"^{{a{,3}}}b{2}\pL\p{Greek}$"), "{{a{,3}}}bbäλ", "{{a}}bbäλ"),
    "escapes": (matching(r"^\<[\_\@]\>\Q.*\E$"), "<_>.*", "<_>ab"),
    "brackets": (matching("^[][a&&b]+$"), "][&a", "c"),
    "host": (formatted("hostname"), "a.example.org", "a b"),
    "link": (formatted("uri"), "https://example.org/a", "example"),
    "mac": (formatted("mac"), "02:00:00:00:00:01", "02:00"),
    "mail": (formatted("email"), "a@example.org", "example.org"),
}


def assert_agrees(work, cluster, definition, expected):
    """`expected` pairs each object with whether it is valid."""
    path = work.write("crd.yaml", definition)
    cluster.load_crds(path)
    objects = [found for found, _ in expected]
    assert [(found, cluster.create(found, dry_run=True).ok) for found in objects] == expected
    ours = zip(expected, verdicts(work, [path], objects), strict=True)
    assert [(found, errors) for (found, valid), errors in ours if valid == bool(errors)] == []


def test_any_crds_fields_are_judged_as_the_server_judges_them(work, cluster, group):
    schema = spec_schema(**{name: field[0] for name, field in FIELDS.items()})
    definition = crd(group=group, schema=schema)
    expected = [
        (instance(definition, {name: value}), index == 0)
        for name, (_, *values) in FIELDS.items()
        for index, value in enumerate(values)
    ]
    assert_agrees(work, cluster, definition, expected)


@pytest.mark.parametrize("has_subresource", [True, False])
def test_status_and_names_are_judged_as_the_server_does(work, cluster, group, has_subresource):
    schema = box(metadata=box(name={**TEXT, "maxLength": 9}), status=box(a=ruled(NUMBER, "self>0")))
    schema = ruled(schema, "self.metadata.name.startsWith('s')")
    subresources = {"status": {}} if has_subresource else {}
    definition = crd(group=group, versions=[version(schema=schema, subresources=subresources)])
    expected = [
        (instance(definition, status={"a": 1}), True),
        (instance(definition, status={"a": 0}), has_subresource),
        (instance(definition, status={"a": "x"}), has_subresource),
        (instance(definition, status={"b": 1}), False),
        (instance(definition, name="other"), False),
        (instance(definition, name="surely-too-long"), False),
        (instance(definition, metadata={"generateName": "s-"}), True),
    ]
    assert_agrees(work, cluster, definition, expected)


def test_a_value_like_a_placeholder_is_judged_in_a_folder_too(work):
    work.write("crd.yaml", definition := crd(schema=spec_schema(a=NUMBER)))
    ((found,),) = verdicts(work, ["crd.yaml"], [instance(definition, {"a": "$COUNT"})])
    assert (found["code"], found["path"]) == ("wrong-type", "spec.a")


def test_a_failed_rule_has_its_own_message_and_line(work):
    message = {"messageExpression": "'at most ' + string(self.high)", "fieldPath": ".low"}
    spec = ruled(box(low=NUMBER, high=NUMBER), "self.low <= self.high", **message)
    work.write("crd.yaml", definition := crd(schema=box(spec=spec)))
    work.write("a.yaml", instance(definition, {"high": 1, "low": 2}))
    (found,) = work.calicogen.diagnostics("a.yaml", "--crds", "crd.yaml", cwd=work.folder)
    assert (found["message"], found["path"], found["line"]) == ("at most 1", "spec.low", 7)


@pytest.mark.parametrize(
    "rule", [r"self.matches(r'^\141')", "!!(self == 'a{')", "size([self].sortBy(item, item)) > 0"]
)
def test_a_rule_that_would_be_misread_is_skipped(work, rule):
    work.write("crd.yaml", definition := crd(schema=spec_schema(a=ruled(TEXT, rule))))
    work.write("a.yaml", instance(definition, {"a": "a{"}))
    (found,) = work.calicogen.diagnostics("a.yaml", "--crds", "crd.yaml", cwd=work.folder)
    assert found["code"] == "crd-rule-skipped"


@pytest.mark.parametrize("link", [" + 1", " == true", " in [true]", ".a", "[0]", ".size()"])
def test_a_rule_that_is_too_deep_to_run_is_skipped(work, link):
    work.write(
        "crd.yaml", definition := crd(schema=spec_schema(a=ruled(NUMBER, "self" + link * 12000)))
    )
    work.write("object.yaml", instance(definition, spec={"a": 1}))
    [found] = work.calicogen.diagnostics("object.yaml", "--crds", "crd.yaml", cwd=work.folder)
    assert found["code"] == "crd-rule-skipped"
    assert "more than 250 operations" in found["message"]
    assert len(found["help"]) < 2000


def test_a_long_list_of_alternatives_is_run(work):
    rule = " || ".join(f"self == {number}" for number in range(1000))
    work.write("crd.yaml", definition := crd(schema=spec_schema(a=ruled(NUMBER, rule))))
    objects = [instance(definition, spec={"a": number}) for number in (999, 1000)]
    assert [bool(errors) for errors in verdicts(work, ["crd.yaml"], objects)] == [False, True]


def test_what_could_not_be_checked_is_said(work):
    field = ruled(NUMBER, "[self].sortBy(item, -item)[0] > 0")
    versions = [version(schema=spec_schema(a=field)), version("v0", storage=False, deprecated=True)]
    work.write("crd.yaml", definition := crd(versions=versions))
    work.write(
        "a.yaml",
        instance(definition, name="fine"),
        {**instance(definition, kind="Wigdet"), "apiVersion": "other.org/v1"},
        instance(definition, {"a": 1}),
        instance(definition, name="b", api_version="v0"),
        instance(definition, name="c", api_version="v2"),
        instance(definition, name="d", kind="Wigdet"),
    )
    found = work.calicogen.diagnostics("a.yaml", "--crds", "crd.yaml", cwd=work.folder)
    assert [(each["code"], each["severity"]) for each in found] == [
        ("crd-rule-skipped", "warning"),
        ("deprecated-version", "warning"),
        ("version-not-served", "error"),
        ("kind-without-crd", "warning"),
    ]


def test_the_given_crds_replace_the_built_in_schema_and_no_other_check(work):
    schema = spec_schema(cidr=TEXT, futureField=TEXT)
    definition = crd("ippools", "projectcalico.org", names={"kind": "IPPool"})
    definition["spec"]["versions"] = [version("v3", schema)]
    work.write("crd.yaml", definition)
    pool = instance(definition, {"cidr": "10.48.0.0/16", "futureField": "a"}, api_version="v3")
    work.write("a.yaml", pool)
    work.calicogen("validate", "a.yaml", cwd=work.folder, status=1)
    work.calicogen("validate", "a.yaml", "--crds", "crd.yaml", cwd=work.folder)
    work.write("a.yaml", pool, {**pool, "metadata": {"name": "overlapping"}})
    found = work.calicogen.diagnostics("a.yaml", "--crds", "crd.yaml", cwd=work.folder)
    assert {each["layer"] for each in found if each["severity"] == "error"} == {"calico"}


def test_an_object_that_an_upgrade_would_damage_is_found(work, upstream):
    pool = {"apiVersion": "crd.projectcalico.org/v1", "kind": "IPPool", "metadata": {"name": "a"}}
    work.write("a.yaml", {**pool, "spec": {"cidr": "10.48.0.0/16", "nat-outgoing": True}})

    def paths(release):
        crds = upstream / f"calico-{release}" / "operator-crds.yaml"
        found = work.calicogen.diagnostics("a.yaml", "--crds", crds, cwd=work.folder)
        return [each["path"] for each in found if each["layer"] == "crd"]

    assert (paths("3.31"), paths("3.32")) == ([], ["spec.nat-outgoing"])
