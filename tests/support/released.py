"""What each release offered and stored, as recorded in tests/freeze/VERSION.

docs/compatibility.md says how a release is recorded.
"""

import json
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support.machine import ROOT

_REQUIRES = " requires "


@dataclass(frozen=True)
class Release:
    """The folder of one release."""

    folder: Path

    def __str__(self) -> str:
        return self.folder.name

    @property
    def files(self) -> Path:
        """Inventories, specs and locks as a user of that release has them."""
        return self.folder / "files"

    @property
    def is_being_recorded(self) -> bool:
        """Whether the packages under test are this release, and write its folder."""
        return os.environ.get("CALICOGEN_FREEZE") == self.folder.name

    def lines(self, name: str, record: Callable[[], Iterable[str]]) -> list[str]:
        """A recorded list. `record` makes it while the release is being recorded."""
        path = self.folder / name
        if self.is_being_recorded:
            path.write_text("".join(f"{line}\n" for line in sorted(set(record()))))
        lines = path.read_text().splitlines()
        assert lines, f"{path} is empty"
        return lines

    def objects(self, name: str, record: Callable[[], Iterable[Any]]) -> list[Any]:
        """Recorded JSON values, one on a line."""
        texts = self.lines(name, lambda: (json.dumps(each, sort_keys=True) for each in record()))
        return [json.loads(text) for text in texts]

    def assert_kept(self, name: str, facts: Iterable[str]) -> None:
        """Every fact of the release is among today's."""
        today = set(facts)
        assert broken(set(self.lines(name, lambda: today)), today) == []


def broken(released: set[str], today: set[str]) -> list[str]:
    """The released facts that are gone, and the new requirements on things that were released.

    A fact `THING requires X` counts the other way round: it may go, and may not appear.
    """
    gone = [f"gone: {fact}" for fact in released - today if _REQUIRES not in fact]
    demands = [fact for fact in today - released if _REQUIRES in fact]
    new = [f"new: {fact}" for fact in demands if fact.partition(_REQUIRES)[0] in released]
    return sorted(gone + new)


RELEASES = [Release(folder) for folder in sorted((ROOT / "tests/freeze").glob("[0-9]*"))]
