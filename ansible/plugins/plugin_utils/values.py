"""Ansible's values as a request: without what was omitted, and with what came from a vault named."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from jinja2 import Undefined

from . import protocol

try:
    # From 2.19, a value remembers that it was encrypted. Ansible has no public way to ask.
    from ansible._internal._datatag._tags import SourceWasEncrypted, VaultedValue

    _VAULT_TAGS: tuple[Any, ...] = (SourceWasEncrypted, VaultedValue)
except ImportError:
    _VAULT_TAGS = ()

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
    return isinstance(value, str) and any(tag.is_tagged_on(value) for tag in _VAULT_TAGS)
