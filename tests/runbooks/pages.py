"""A runbook as a list of steps. docs/runbooks.md says what each sort of block means to a reader.

Words after a block's language, which a browser does not show, say the rest:

    ```sh puppet                        only for that tool; also `ansible`, and on any block
    ```sh fails                         ends with a status other than 0, and shows its output
    ```sh untested: needs a kubelet     is not typed in, for that reason

A `text` block belongs to the `sh` block before it.
"""

import re
from dataclasses import dataclass, field

from support.machine import ROOT

TOOLS = ("puppet", "ansible")
INDEX = ROOT / "docs/runbooks.md"
FOLDER = ROOT / "docs/runbooks"
_PARTS = re.compile(
    r"^#+ (?P<heading>.*)|^```(?P<info>.*)\n(?P<text>(?:.*\n)*?)```$|^ +(?P<indented>```)", re.M
)


@dataclass(eq=False)
class Step:
    """One block, and for commands the lines that the page shows after it."""

    place: str
    heading: str
    language: str
    text: str
    fails: bool
    shown: list[str] = field(default_factory=list)

    @property
    def file(self):
        """The file that the block's first line names."""
        named = re.match(r"# (\S*\.\w+)\n", self.text)
        return named[1] if named and self.language != "sh" else None

    def missing_from(self, printed):
        """The lines shown that are not in this output. Runs of spaces count as one."""
        printed = re.sub(" +", " ", printed)
        return [line for line in self.shown if not re.search(_pattern(line), printed)]


def _pattern(line):
    return ".*".join(map(re.escape, re.sub(" +", " ", line.strip()).split("...")))


def steps(page, tool):
    """What a user of this tool types in, in order."""
    text, found, heading, commands = page.read_text(), [], "", None
    for part in _PARTS.finditer(text):
        place = f"{page.name}:{text.count(chr(10), 0, part.start()) + 1}"
        assert not part["indented"], f"{place}: an indented block would not be typed in"
        if part["heading"]:
            heading, commands = part["heading"], None
            continue
        info, untested, reason = part["info"].partition(" untested:")
        language, *words = info.split() or [""]
        assert set(words) <= {*TOOLS, "fails"}, f"{place}: unknown words in {words}"
        assert not untested or reason.strip(), f"{place}: say why it is untested"
        is_typed = not untested and (tool in words or not set(words) & set(TOOLS))
        if language == "text":
            assert commands or untested, f"{place}: output without commands"
            if commands and is_typed:
                commands.shown += part["text"].splitlines()
            continue
        step = Step(place, heading, language, part["text"], "fails" in words)
        assert step.file or language in ("sh", "yaml", "diff"), f"{place}: names no file"
        commands = step if language == "sh" else None
        if is_typed:
            found.append(step)
    for step in found:
        assert step.shown or not step.fails, f"{step.place}: show how it fails"
    return found
