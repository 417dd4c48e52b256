"""Every render case through both of Ruby's backends, against the record and the command's bytes."""

import json
from pathlib import Path

import pytest
import yaml

from support.cases import findings, render_cases
from support.ruby import InstalledGem

FORMS = {"text": str, "data": yaml.safe_load}


@pytest.fixture(scope="module")
def outcomes(dist, tmp_path_factory):
    """What each backend makes of each form of each case."""
    gem = InstalledGem(dist.gem, tmp_path_factory.mktemp("gems"))
    inventories = {
        f"{case}/{form}": convert(case.path.read_text())
        for case in render_cases()
        for form, convert in FORMS.items()
    }
    found = {}
    for backend in ("native", "cli"):
        door = Path(__file__).with_name("ruby_door.rb")
        answer = json.loads(
            gem.run("ruby", door, backend=backend, stdin=json.dumps(inventories)).stdout
        )
        found[answer["backend"]] = answer["outcomes"]
    return found


@pytest.mark.parametrize("case", render_cases(), ids=str)
def test_ruby_agrees_with_the_command(case, outcomes, calicogen):
    printed = calicogen("render", case.path, status=1 if "error" in case.expected else 0).stdout
    expected_findings = findings(calicogen.diagnostics(case.path))
    for form in FORMS:
        outcome = outcomes["native"][f"{case}/{form}"]
        assert outcome == outcomes["cli"][f"{case}/{form}"]
        assert findings(outcome["diagnostics"]) == expected_findings
        if "error" in case.expected:
            assert "yaml" not in outcome
        else:
            assert outcome["yaml"] == printed
            assert outcome["documents"] == list(case.expected["documents"].values())
