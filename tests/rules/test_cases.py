"""Every recorded verdict in tests/cases, with the diagnostic at or next to the field."""

import json

import pytest

from findings import is_near
from support.cases import load


def cases(name):
    return [pytest.param(case, id=case["name"]) for case in load(name)]


def errors_in(calicogen, case):
    found = calicogen.diagnostics("-", stdin=json.dumps(case["manifest"], indent=1))
    return [each for each in found if each["severity"] == "error"]


def assert_verdict(case, errors):
    if case["verdict"] == "accept":
        assert errors == []
    else:
        assert any(is_near(error["path"], case["field"]) and error["line"] for error in errors), (
            errors
        )


@pytest.mark.parametrize("case", cases("apiserver.jsonl"))
def test_what_the_api_server_said(calicogen, case):
    assert_verdict(case, [error for error in errors_in(calicogen, case) if error["layer"] == "crd"])


@pytest.mark.parametrize("case", cases("beyond-crd.jsonl"))
def test_what_the_operator_and_calico_say(calicogen, case):
    errors = errors_in(calicogen, case)
    assert_verdict(case, errors)
    assert not errors or case["layer"] in {error["layer"] for error in errors}


REPORTS = [*load("field.jsonl"), *load("field-2.jsonl")]
FAULTS = [case for case in REPORTS if case["expect"] != "none"]
FALSE_ALARMS = [case for case in REPORTS if case["expect"] == "none"]


@pytest.mark.parametrize("case", FAULTS, ids=lambda case: case["name"])
def test_faults_from_bug_reports(calicogen, case):
    flags = [
        f"--{key.removesuffix('_cidrs')}-cidr={cidr}"
        for key, cidrs in case.get("cluster", {}).items()
        for cidr in cidrs
    ]
    bad = calicogen.diagnostics("-", *flags, stdin=case["bad"])
    codes = {
        found["code"]
        for found in bad
        if found["severity"] == case["expect"] and is_near(found["path"], case["path"])
    }
    assert codes, bad

    good = calicogen.diagnostics("-", *flags, stdin=case["good"])
    assert [found for found in good if found["severity"] == "error" or found["code"] in codes] == []


@pytest.mark.parametrize("case", FALSE_ALARMS, ids=lambda case: case["name"])
def test_what_only_looks_like_a_reported_fault(calicogen, case):
    good = calicogen.diagnostics("-", stdin=case["good"])
    assert [
        found for found in good if found["severity"] == "error" or found["code"] == case["code"]
    ] == []


@pytest.mark.parametrize("case", cases("calico-validator.jsonl"))
def test_what_calicos_validator_said_in_each_release(calicogen, case):
    """A case is named after the rule that it is about, and has a verdict for each release."""
    codes = set()
    for release, verdict in case["verdicts"].items():
        answer = calicogen.call("validate", inventory=case["manifest"], release=release)
        assert answer["ok"] == (verdict == "accept"), (release, answer["messages"])
        codes.update(found["code"] for found in answer["diagnostics"])
    assert "reject" not in case["verdicts"].values() or case["name"].split("/")[0] in codes
