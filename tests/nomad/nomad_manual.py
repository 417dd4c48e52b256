"""The examples in docs/nomad.md."""

import re

from support.machine import ROOT


def block(language, index=0):
    page = (ROOT / "docs/nomad.md").read_text()
    return re.findall(rf"^```{language}\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)[index]
