"""Finds the public paths in rustdoc's JSON, and writes its types as Rust, for freeze_rust.py."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Item = tuple[str, Json]

PUBLIC_CRATES = ("calicogen_policy", "calicogen")
PRELUDE = "AsRef Box Clone Copy Default Eq Fn FnMut FnOnce From FromIterator Into IntoIterator "
PRELUDE += "Iterator Option Ord PartialEq PartialOrd Send String Sync ToString TryFrom Vec"


def tagged(value: Json | str) -> tuple[str, Any]:
    """The variant and content of one of rustdoc's enums."""
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


class Crates:
    """The documentation of the workspace's crates, and the public paths into it."""

    def __init__(self, folder: Path) -> None:
        files = sorted(folder.glob("calicogen*.json"))
        self.docs = {path.stem: json.loads(path.read_bytes()) for path in files}
        self.defined = {
            (tuple(summary["path"]), summary["kind"]): (crate, doc["index"][number])
            for crate, doc in self.docs.items()
            for number, summary in doc["paths"].items()
            if summary["crate_id"] == 0 and number in doc["index"]
        }
        self.modules: dict[str, list[str]] = {}
        self.paths: dict[tuple[str, int], str] = {}
        for crate in PUBLIC_CRATES:
            self._walk(crate, (crate, self.item(crate, self.docs[crate]["root"])))

    def item(self, crate: str, number: int) -> Json:
        """An item that this crate defines."""
        found: Json = self.docs[crate]["index"][str(number)]
        return found

    def resolve(self, crate: str, number: int) -> Item | None:
        """An item that this crate names, unless it is outside the workspace."""
        if found := self.docs[crate]["index"].get(str(number)):
            return (crate, found) if found["crate_id"] == 0 else None
        summary = self.docs[crate]["paths"].get(str(number))
        return summary and self.defined.get((tuple(summary["path"]), summary["kind"]))

    def _members(self, module: Item) -> Iterator[tuple[str, Item | None]]:
        crate, item = module
        for member in (self.item(crate, number) for number in item["inner"]["module"]["items"]):
            if not (use := member["inner"].get("use")):
                yield member["name"], (crate, member)
            elif not (target := self.resolve(crate, use["id"])):
                yield use["name"], None
            elif use["is_glob"]:
                yield from self._members(target)
            else:
                yield use["name"], target

    def _walk(self, path: str, module: Item) -> None:
        members = sorted(self._members(module), key=lambda member: member[0])
        self.modules[path] = sorted({name for name, _ in members})
        for name, (crate, item) in ((name, target) for name, target in members if target):
            if "module" in item["inner"]:
                self._walk(f"{path}::{name}", (crate, item))
            else:
                known = self.paths.get((crate, item["id"]))
                self.paths[crate, item["id"]] = min(known or "?" * 999, f"{path}::{name}", key=len)


@dataclass
class Writer:
    """Writes the types of one item, and collects the type parameters that they need."""

    crates: Crates
    crate: str
    own: str = "Self"
    parameters: list[str] = field(default_factory=list)

    def type(self, value: Json, lifetime: str = "'_") -> str:
        """A type, with `lifetime` for every lifetime but `'static`."""
        kind, inner = tagged(value)
        match kind:
            case "primitive":
                return "!" if inner == "never" else str(inner)
            case "generic":
                return self.own if inner == "Self" else str(inner)
            case "resolved_path":
                return self.path(inner, lifetime)
            case "tuple":
                parts = [self.type(each, lifetime) for each in inner]
                return f"({', '.join(parts)}{',' * (len(parts) == 1)})"
            case "slice":
                return f"[{self.type(inner, lifetime)}]"
            case "array":
                return f"[{self.type(inner['type'], lifetime)}; {inner['len']}]"
            case "borrowed_ref":
                kept = "'static " if "'static" in (inner["lifetime"], lifetime) else ""
                return f"&{kept}{'mut ' * inner['is_mutable']}{self.type(inner['type'], lifetime)}"
            case "dyn_trait":
                traits = [self.path(each["trait"], lifetime) for each in inner["traits"]]
                return "_" if any(map(is_unnamed, traits)) else f"(dyn {' + '.join(traits)})"
            case "function_pointer":
                inputs = [each for _, each in inner["sig"]["inputs"]]
                written = f"fn{self._call(inputs, inner['sig']['output'])}"
                return "_" if is_unnamed(written) else written
            case "impl_trait":
                bounds = self.bounds(inner)
                if bounds == "Into<_>":
                    return self._convertible(inner[0]["trait_bound"]["trait"])
                self.parameters.append(f"P{len(self.parameters)}: {bounds}")
                return self.parameters[-1].partition(":")[0]
        return "_"

    def path(self, value: Json, lifetime: str) -> str:
        """A named type or trait with its arguments."""
        if not (name := self._name(value["id"])):
            return "_"
        if not value["args"]:
            return name
        kind, inner = tagged(value["args"])
        if kind == "parenthesized":
            return name + self._call(inner["inputs"], inner["output"])
        arguments = [
            self.type(each["type"], lifetime) if "type" in each else lifetime
            for each in inner["args"]
        ]
        for each in inner["constraints"]:
            equal = each["binding"].get("equality")
            if equal and not is_unnamed(written := self.type(equal["type"], lifetime)):
                arguments.append(f"{each['name']} = {written}")
        return f"{name}<{', '.join(arguments)}>" if arguments else name

    def bounds(self, bounds: list[Json]) -> str:
        """The bounds of a type parameter or an `impl Trait`."""
        written = ["'static" for each in bounds if each.get("outlives") == "'static"]
        for bound in (each["trait_bound"] for each in bounds if "trait_bound" in each):
            written.insert(
                0, "?" * (bound["modifier"] == "maybe") + self.path(bound["trait"], "'static")
            )
        return " + ".join(written)

    def declare(self, generics: Json) -> list[str]:
        """Take over an item's type parameters. Returns the arguments that stand for them all."""
        arguments = []
        for each in generics["params"]:
            if "lifetime" in each["kind"]:
                arguments.append("'_")
            elif not each["kind"]["type"]["is_synthetic"]:
                bounds = each["kind"]["type"]["bounds"].copy()
                for predicate in (p.get("bound_predicate") for p in generics["where_predicates"]):
                    if predicate and predicate["type"] == {"generic": each["name"]}:
                        bounds += predicate["bounds"]
                self.parameters.append(f"{each['name']}: {self.bounds(bounds)}".removesuffix(": "))
                arguments.append(each["name"])
        return arguments

    def check(self, *statements: str) -> str:
        """An item that has the compiler check these statements."""
        parameters = f"[{', '.join(self.parameters)}] " if self.parameters else ""
        return f"check! {{ {parameters}{' '.join(statements)} }}"

    def _convertible(self, into: Json) -> str:
        """A type with a public name that converts into one without."""
        (argument,) = into["args"]["angle_bracketed"]["args"]
        target = self.crates.resolve(self.crate, argument["type"]["resolved_path"]["id"])
        assert target
        crate, item = target
        blocks = (self.crates.item(crate, each) for each in tagged(item["inner"])[1]["impls"])
        traits = [each["inner"]["impl"] for each in blocks]
        writer = Writer(self.crates, crate)
        names = [
            writer.path(each["trait"], "'_")
            for each in traits
            if each["trait"] and not each["blanket_impl"]
        ]
        return next(
            name[5:-1] for name in names if name.startswith("From<") and not is_unnamed(name)
        )

    def _call(self, inputs: list[Json], output: Json | None) -> str:
        returned = f" -> {self.type(output)}" if output else ""
        return f"({', '.join(map(self.type, inputs))}){returned}"

    def _name(self, number: int) -> str | None:
        if target := self.crates.resolve(self.crate, number):
            return self.crates.paths.get((target[0], target[1]["id"]))
        summary = self.crates.docs[self.crate]["paths"].get(str(number))
        if not summary or summary["path"][0].startswith("calicogen"):
            return None
        crate, *modules, name = summary["path"]
        if crate == "serde_core":
            return f"serde::{modules[0]}::{name}"
        if crate not in ("std", "core", "alloc"):
            return f"{crate}::{name}"
        is_in_prelude = name in PRELUDE.split() or modules == ["result"]
        return str(name) if is_in_prelude else f"std::{modules[0]}::{name}"


def is_unnamed(written: str) -> bool:
    """Whether a type has a part that cannot be named."""
    return "_" in "".join(c if c.isalnum() or c in "_'" else " " for c in written).split()
