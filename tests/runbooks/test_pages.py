"""Every page is listed and has its test, and the harness notices a page that is wrong."""

from pathlib import Path

import pytest

from checkout import PUPPET
from pages import FOLDER, INDEX
from runbook import Runbook


def test_every_page_is_listed_and_typed_in():
    for page in FOLDER.glob("*.md"):
        assert f"(runbooks/{page.name})" in INDEX.read_text()
        test = Path(__file__).with_name(f"test_{page.stem.replace('-', '_')}.py")
        assert "(runbook" in test.read_text()


@pytest.fixture
def typed(suite, tmp_path):
    def type_in(*blocks):
        page = tmp_path / "page.md"
        page.write_text("".join(f"```{block}\n```\n" for block in blocks))
        runbook = Runbook(page, PUPPET, suite)
        runbook.check_out()
        runbook.follow()
        return runbook.site.data

    return type_in


@pytest.mark.parametrize(
    "blocks",
    [
        ["sh\nfalse | cat\ntrue"],
        ["sh\necho one", "text\ntwo"],
        ["sh fails\necho one", "text\none"],
        ["sh fails\nfalse"],
        ["sh untested:\nfalse"],
        ["console\n$ true"],
        ["diff\n-api_server: false"],
    ],
    ids=repr,
)
def test_a_wrong_page_fails(typed, blocks):
    with pytest.raises(AssertionError):
        typed(*blocks)


def test_blocks_change_the_data_and_share_a_shell(typed):
    data = typed(
        "yaml\ntiers: {a: {order: 1}, b: {order: 2}}",
        "diff\n tiers:\n-  a: {order: 1}\n-api_server: true\n+whisker: true",
        "yaml\ncalicogen::install::mtu: 1400\ncalicogen_mtu: 1300",
        "sh\nword=kept; cd data",
        "sh ansible\nfalse",
        "sh\necho $word in $PWD",
        "text\nkept in .../data",
    )
    inventory = data["calicogen::install::inventory"]
    assert inventory.keys() == {"installation", "tiers", "whisker"}
    assert inventory["tiers"] == {"b": {"order": 2}}
    assert (data["calicogen::install::mtu"], "calicogen_mtu" in data) == (1400, False)
