"""The recorded verdicts, through every way of asking."""

import pytest

from support import cases
from support.verdicts import as_list

CASES = pytest.mark.parametrize("case", cases.load("policy.jsonl"), ids=lambda case: case["name"])


@CASES
def test_can_reach_gives_the_recorded_verdicts(calicogen, case):
    for probe in case["probes"]:
        question = ["--from", probe["from"], "--to", probe["to"], "--port", probe["port"]]
        status = 0 if probe["verdict"] == "allow" else 1
        done = calicogen(
            "policy", "can-reach", "-", *question, stdin=case["manifests"], status=status
        )
        assert done.stdout.startswith(probe["verdict"] + ":"), probe


@CASES
def test_expect_holds_for_the_recorded_verdicts_and_fails_for_their_opposites(calicogen, case):
    def failures(probes):
        answer = calicogen.call("validate", inventory=[case["manifests"], {"expect": probes}])
        return [
            (found["code"], found["path"])
            for found in answer["diagnostics"]
            if found["severity"] == "error"
        ]

    opposite = {"allow": "deny", "deny": "allow"}
    flipped = [{**probe, "verdict": opposite[probe["verdict"]]} for probe in case["probes"]]
    assert failures(case["probes"]) == []
    assert failures(flipped) == [
        ("expectation-failed", f"expect[{index}]") for index in range(len(flipped))
    ]


@CASES
def test_the_order_of_the_documents_changes_no_output(calicogen, case):
    documents = cases.documents(case["manifests"])
    forward, backward = as_list(documents), as_list(documents[::-1])
    for command in (["map", "-o", "json"], ["tables", "-o", "nft"]):
        outputs = [
            calicogen("policy", *command, "-", stdin=text).stdout for text in (forward, backward)
        ]
        assert outputs[0] == outputs[1]
