"""Keeps secrets out of a file's diff. It runs on targets, which may have no YAML parser."""

import re
from typing import List, Match, Optional, Tuple

_SECRET_KIND = re.compile(r"""^\s*"?kind"?: ["']?Secret["']?,?\s*$""", re.MULTILINE)
_SEPARATOR = re.compile(r"^(---\s*\n)", re.MULTILINE)
_KIND = re.compile(r"^kind: (\S+)", re.MULTILINE)
_METADATA = re.compile(r"^metadata:\n((?: .*\n)*)", re.MULTILINE)
_NAME_PART = re.compile(r"^  (?:namespace|name): .*", re.MULTILINE)
_ESCAPE = re.compile(r'\\(?:u([0-9a-fA-F]{4})|(["\\bfnrt]))')
_CONTROLS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}

Identity = Optional[Tuple[str, ...]]


def holds_secret(text: str, secrets: List[str]) -> bool:
    """Whether the text has a Secret in it, or one of these strings however it was quoted."""
    if _SECRET_KIND.search(text):
        return True
    unescaped = _ESCAPE.sub(_character, text)
    lines = (line.strip() for secret in secrets for line in secret.splitlines())
    return any(line in text or line in unescaped for line in lines if line)


def mask(before: str, after: str, secrets: List[str]) -> Tuple[str, str]:
    """Both sides of a diff, with a note in place of each manifest that holds a secret.

    A manifest is hidden on both sides, since its old text holds the old secret.
    """
    old, new = _SEPARATOR.split(before), _SEPARATOR.split(after)
    hidden = {_identity(part) for part in old + new if holds_secret(part, secrets)}

    def shown(part: str) -> str:
        identity = _identity(part)
        # A part with no kind and name could be the old or new text of any hidden manifest.
        is_hidden = identity in hidden or (hidden and (identity is None or None in hidden))
        if not is_hidden or not part or _SEPARATOR.match(part):
            return part
        state = "" if part in old else ", new or changed"
        return f"# {identity[0] if identity else 'content'}: hidden, as it holds a secret{state}\n"

    return "".join(map(shown, old)), "".join(map(shown, new))


def hide(before: str, after: str) -> Tuple[str, str]:
    """Both sides of a diff, with a note in place of all the text."""
    note = "# content: hidden, as it may hold a secret"
    return before and f"{note}\n", after and f"{note}, new or changed\n"


def _character(escape: Match[str]) -> str:
    """What an escape in a double-quoted string of YAML or JSON stands for."""
    number, letter = escape.groups()
    return chr(int(number, 16)) if number else _CONTROLS.get(letter, letter)


def _identity(manifest: str) -> Identity:
    kind, metadata = _KIND.search(manifest), _METADATA.search(manifest)
    if not kind or not metadata:
        return None
    return (kind.group(1), *sorted(_NAME_PART.findall(metadata.group(1))))
