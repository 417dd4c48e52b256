"""Ansible's values as a request: without what was omitted, with their places and vault strings."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import yaml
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
# The fields that calicogen takes places for, and their names among those.
_WITH_PLACES = {"inventory": "inventory", "role_variables": "parameters"}
# A value that is written in one of the collection's roles is a default, which users do not edit.
_ROLES = f"{Path(__file__).parents[2] / 'roles'}{os.sep}"
_STRING_TAG = "tag:yaml.org,2002:str"


def request_fields(fields: Mapping[str, object]) -> dict[str, Any]:
    """Plain data, with every vault string added to `secrets`, and those in a secret inventory."""
    vaulted: list[str] = []

    def convert(value: object) -> object:
        if isinstance(value, Undefined):
            # Raises Ansible's own error, which names the variable and its place.
            value._fail_with_undefined_error()
        if _is_omitted(value):
            return protocol.OMIT
        if type(value).__name__ in _ENCRYPTED_TYPES or _was_decrypted(value):
            vaulted.append(str(value))
            return vaulted[-1]
        return value

    plain = protocol.plain(fields, convert)
    secrets = {*_named_secrets(plain.get("secrets")), *vaulted}
    for inventory in _as_list(plain.get("inventory")):
        if isinstance(inventory, str) and inventory in secrets:
            secrets |= _strings_in(inventory)
    return plain | {"secrets": sorted(secrets - {""})}


def places(fields: Mapping[str, object]) -> dict[str, Any] | None:
    """The field `places`: where the inventory's values and keys were written, if Ansible knows."""
    files: dict[str, int] = {}

    def place(value: object) -> list[int] | None:
        origin = Origin.get_tag(value)
        if not (origin and origin.path and origin.line_num) or origin.path.startswith(_ROLES):
            return None
        return [files.setdefault(origin.path, len(files)), origin.line_num, origin.col_num or 1]

    def marks(value: object, key: object = None) -> dict[str, object]:
        parts = []
        if isinstance(value, Mapping):
            parts = [marks(item, key) for key, item in value.items() if not _is_omitted(item)]
        elif isinstance(value, (list, tuple)):
            parts = [marks(item) for item in value if not _is_omitted(item)]
        found = {"at": place(value), "key": place(key), "parts": parts}
        return {name: each for name, each in found.items() if each}

    if not Origin:
        return None
    found = {name: marks(fields[field]) for field, name in _WITH_PLACES.items() if field in fields}
    return {"files": list(files), **found} if files else None


def _is_omitted(value: object) -> bool:
    is_placeholder = isinstance(value, str) and value.startswith(_OMIT_PREFIX)
    return is_placeholder or type(value).__name__ == _OMIT_TYPE


def _as_list(value: object) -> list[object]:
    """Ansible lets one value stand for a list of it."""
    return value if isinstance(value, list) else [value]


def _named_secrets(option: object) -> list[str]:
    """The option `secrets` as strings: a password may well be all digits."""
    secrets = _as_list(option)
    if any(isinstance(secret, (dict, list)) for secret in secrets):
        raise protocol.Error("`secrets` must be a string or a list of strings")
    return [str(secret) for secret in secrets if secret is not None]


def _strings_in(text: str) -> set[str]:
    """The string values of YAML text, which is what a vaulted file of variables gives too."""
    try:
        pending = list(yaml.compose_all(text, yaml.SafeLoader))
    except (yaml.YAMLError, RecursionError):
        # The library says what is wrong with it.
        return set()
    seen: set[yaml.Node] = set()
    while pending:
        node = pending.pop()
        if node in seen:
            continue
        seen.add(node)
        if isinstance(node, yaml.MappingNode):
            pending += [value for _, value in node.value]
        elif isinstance(node, yaml.SequenceNode):
            pending += node.value
    return {node.value for node in seen if node.tag == _STRING_TAG and isinstance(node.value, str)}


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
