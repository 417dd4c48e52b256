"""Every render case through the wheel, against the record and the command's bytes."""

import pytest
import yaml

from support.cases import findings, render_cases

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize("case", render_cases(), ids=str)
def test_python_agrees_with_the_command(case, python_package, calicogen):
    printed = calicogen("render", case.path, status=1 if "error" in case.expected else 0).stdout
    expected = calicogen.diagnostics(case.path)
    expected_findings = findings(expected)
    text = case.path.read_text()
    assert [found.code for found in python_package.validate(text)] == [
        found["code"] for found in expected
    ]
    for inventory in (text, yaml.safe_load(text)):
        assert findings(python_package.validate(inventory)) == expected_findings
        if "error" in case.expected:
            with pytest.raises(python_package.InvalidInventory) as raised:
                python_package.render(inventory)
            assert findings(raised.value.diagnostics) == expected_findings
        else:
            assert python_package.to_yaml(inventory) == printed
            assert python_package.render(inventory) == list(case.expected["documents"].values())
