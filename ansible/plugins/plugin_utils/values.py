"""Ansible's values as a request: without what was omitted, and with what came from a vault named."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cache
from typing import Any

from jinja2 import Undefined

from . import protocol

try:
    # From 2.19, a value remembers where it came from. Ansible has no public way to ask.
    from ansible._internal._datatag._tags import Origin, VaultedValue
except ImportError:
    Origin = VaultedValue = None

_VAULT_HEADER = b"$ANSIBLE_VAULT"
# The classes of a `!vault` value that is not yet decrypted, and of `omit`, change with the release.
_ENCRYPTED_TYPES = ("EncryptedString", "AnsibleVaultEncryptedUnicode")
_OMIT_TYPE = "_OmitType"
_OMIT_PREFIX = "__omit_place_holder__"


def request_fields(fields: Mapping[str, object]) -> dict[str, Any]:
    """Plain data, with every vault string added to `secrets`."""
    vaulted: list[str] = []

    def convert(value: object) -> object:
        if isinstance(value, Undefined):
            # Raises Ansible's own error, which names the variable and its place.
            value._fail_with_undefined_error()
        type_name = type(value).__name__
        if type_name == _OMIT_TYPE or (isinstance(value, str) and value.startswith(_OMIT_PREFIX)):
            return protocol.OMIT
        if type_name in _ENCRYPTED_TYPES or _was_decrypted(value):
            vaulted.append(str(value))
            return vaulted[-1]
        return value

    plain = protocol.plain(fields, convert)
    plain["secrets"] = sorted(set(filter(None, [*plain.get("secrets", ()), *vaulted])))
    return plain


def _was_decrypted(value: object) -> bool:
    if not isinstance(value, str) or not Origin:
        return False
    origin = Origin.get_tag(value)
    return bool(VaultedValue.is_tagged_on(value) or (origin and _is_vault_file(origin.path)))


@cache
def _is_vault_file(path: str | None) -> bool:
    # Opening a pipe, such as `-e @<(...)` gives, again would block.
    if not path or not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as file:
            return file.read(len(_VAULT_HEADER)) == _VAULT_HEADER
    except OSError:
        return False
