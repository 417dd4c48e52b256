"""What each release offered and stored, as recorded in tests/freeze/VERSION.

A folder holds only what its release added. docs/compatibility.md says how it is recorded.
"""

import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any

from support.cases import documents
from support.machine import ROOT

_REQUIRES = " requires "


@dataclass(frozen=True)
class Release:
    """The folder of one release."""

    folder: Path

    def __str__(self) -> str:
        return self.folder.name

    @property
    def history(self) -> list["Release"]:
        """The releases before this one, and this one."""
        return RELEASES[: RELEASES.index(self) + 1]

    @property
    def is_being_recorded(self) -> bool:
        """Whether the packages under test are this release, and write its folder."""
        return os.environ.get("CALICOGEN_FREEZE") == self.folder.name

    def copy_files(self, folder: Path) -> Path:
        """Inventories, specs and locks as a user has them: each release's over the earlier ones."""
        for release in self.history:
            if (release.folder / "files").is_dir():
                shutil.copytree(release.folder / "files", folder, dirs_exist_ok=True)
        return folder

    def calls(self, **places: object) -> Any:
        """The calls that this release added, by name, with `places` for their `$NAME`s."""
        text = Template((self.folder / "calls.yml").read_text()).safe_substitute(places)
        return documents(text)[0]

    def text(self, name: str, record: Callable[[], str]) -> str:
        """A recorded file. `record` makes it while the release is being recorded."""
        path = self.folder / name
        if self.is_being_recorded:
            path.write_text(record())
        return path.read_text()

    def lines(self, name: str, record: Callable[[], Iterable[str]]) -> list[str]:
        """A recorded list."""
        lines = self.text(name, lambda: _sorted_lines(record())).splitlines()
        assert lines, f"{self.folder / name} is empty"
        return lines

    def objects(self, name: str, record: Callable[[], Iterable[Any]]) -> list[Any]:
        """Recorded JSON values, one on a line."""
        texts = self.lines(name, lambda: (json.dumps(each, sort_keys=True) for each in record()))
        return [json.loads(text) for text in texts]

    def assert_kept(self, name: str, facts: Iterable[str]) -> None:
        """Every fact of the release is among today's."""
        today = set(facts)
        assert broken(set(self.lines(name, lambda: today)), today) == []


def holding(*patterns: str) -> list[Release]:
    """The releases whose own folder has a path that matches one of these."""
    found = [one for one in RELEASES if any(any(one.folder.glob(each)) for each in patterns)]
    assert found, f"no release has {patterns}"
    return found


def all_offered(name: str, record: Callable[[], Iterable[str]]) -> list[str]:
    """The lines of every release's list of this name."""
    return sorted(set().union(*_offered(name, record)))


def assert_all_kept(name: str, facts: Iterable[str], implied: Iterable[str] = ()) -> None:
    """Every fact of every release is among today's, or `implied` by them. Those are not recorded."""
    today = set(facts)
    known = today | set(implied)
    for release, offered in zip(RELEASES, _offered(name, lambda: today), strict=True):
        assert broken(offered, known) == [], f"since {release}"


def _offered(name: str, record: Callable[[], Iterable[str]]) -> Iterator[set[str]]:
    """For each release its own list, with what it took over from the earlier ones.

    A requirement may go, so it is not taken over: each release lists all that it has.
    """

    def with_own(release: Release, earlier: set[str]) -> set[str]:
        own = release.text(name, lambda: _sorted_lines(set(record()) - earlier))
        return earlier | set(own.splitlines())

    offered: set[str] = set()
    for release in RELEASES:
        offered = with_own(release, {fact for fact in offered if _REQUIRES not in fact})
        assert offered, f"{release.folder / name} is empty"
        yield offered


def _sorted_lines(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in sorted(set(lines)))


def broken(released: set[str], today: set[str]) -> list[str]:
    """The released facts that are gone, and the new requirements on things that were released.

    A fact `THING requires X` counts the other way round: it may go, and may not appear.
    """
    gone = [f"gone: {fact}" for fact in released - today if _REQUIRES not in fact]
    demands = [fact for fact in today - released if _REQUIRES in fact]
    new = [f"new: {fact}" for fact in demands if fact.partition(_REQUIRES)[0] in released]
    return sorted(gone + new)


RELEASES = sorted(
    map(Release, (ROOT / "tests/freeze").glob("[0-9]*")),
    key=lambda release: [int(number) for number in str(release).split(".")],
)
