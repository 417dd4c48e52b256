"""The examples in the manual."""

import re

from support.machine import ROOT


def examples(page: str, language: str) -> list[str]:
    """The code blocks in one language of a page, whose path is from the top of the checkout."""
    text = (ROOT / page).read_text()
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def example(page: str, language: str, containing: str) -> str:
    """The one code block that holds this text."""
    (block,) = [block for block in examples(page, language) if containing in block]
    return block


def example_files(page: str) -> dict[str, str]:
    """The YAML and INI blocks whose first line is a comment with a file's name, by that name."""
    blocks = examples(page, "yaml") + examples(page, "ini")
    named = ((re.match(r"# (\S+\.\w+)\n", block), block) for block in blocks)
    return {name[1]: block for name, block in named if name}
