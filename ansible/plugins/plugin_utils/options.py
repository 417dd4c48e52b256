"""A module's options, read from its documentation so that the two cannot drift."""

from __future__ import annotations

from importlib import import_module
from typing import Any

import yaml

_PLUGINS = __name__.rsplit(".", 2)[0]
_SPEC_KEYS = ("type", "elements", "required", "default", "choices", "aliases")
# Ansible would expand `~` and variables in a path on the controller, though it names a file on
# the target. And it would turn a release written as 3.30 into "3.3", where calicogen refuses it.
_AS_WRITTEN = {"path": "str", "str": "raw"}


def documented_options(module: str) -> dict[str, dict[str, Any]]:
    """The `options` of a module in plugins/modules, with those of this collection's fragments."""
    documentation = yaml.safe_load(import_module(f"{_PLUGINS}.modules.{module}").DOCUMENTATION)
    options: dict[str, dict[str, Any]] = {}
    for reference in documentation.get("extends_documentation_fragment", []):
        file, _, section = reference.removeprefix("calicogen.calico.").partition(".")
        fragments = import_module(f"{_PLUGINS}.doc_fragments.{file}").ModuleDocFragment
        options |= yaml.safe_load(getattr(fragments, section.upper() or "DOCUMENTATION"))["options"]
    for name, option in documentation.get("options", {}).items():
        options[name] = options.get(name, {}) | option
    return options


def argument_spec(options: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """Documented options in the form that Ansible validates against."""
    spec = {}
    for name, option in options.items():
        spec[name] = {key: option[key] for key in _SPEC_KEYS if key in option}
        spec[name]["type"] = _AS_WRITTEN.get(option["type"], option["type"])
    return spec
