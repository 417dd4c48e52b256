#!/usr/bin/env python3
"""Prints Rust code that compiles only while this checkout's public Rust interface stays.

    tests/tools/freeze_rust.py [FOLDER] > crates/calicogen/tests/it/released/v0_1_0.rs

It reads rustdoc's JSON from FOLDER, or else runs `cargo doc` for it. A type that has no public path
is written `_`, since no user can name it either.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Item = tuple[str, Json]

PUBLIC_CRATES = ("calicogen_policy", "calicogen")
ALL_CRATES = ("", "-core", "-policy", "-cluster", "-bundle", "-nomad")
# Only rustdoc may see this variable: build scripts that see it are run again.
RUSTDOC = (
    '#!/bin/sh\nRUSTC_BOOTSTRAP=1 exec rustdoc "$@" -Z unstable-options --output-format json\n'
)
PRELUDE = "AsRef Box Clone Copy Default Eq Fn FnMut FnOnce From FromIterator Into IntoIterator "
PRELUDE += "Iterator Option Ord PartialEq PartialOrd Send String Sync ToString TryFrom Vec"
# Unstable traits, and automatic ones that no caller relies on.
UNPROMISED = "Freeze RefUnwindSafe StructuralPartialEq TrivialClone Unpin UnsafeUnpin UnwindSafe"
DERIVES = {
    "Copy": "Clone, Copy",
    "Ord": "PartialEq, Eq, PartialOrd, Ord",
    "std::fmt::Debug": "Debug",
}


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


def value(written: str) -> str:
    """An expression of this type."""
    return "any()" if written == "_" else f"any::<{written}>()"


def function(writer: Writer, path: str, item: Json) -> str:
    """A call with arguments of the declared types, whose result must have the declared type."""
    writer.declare(item["generics"])
    call = f"{path}({', '.join(value(writer.type(each)) for _, each in item['sig']['inputs'])})"
    output = item["sig"]["output"] or {"tuple": []}
    if "impl_trait" in output:
        bounds = writer.bounds(output["impl_trait"])
        return writer.check(f"fn is(_: impl {bounds}) {{}} is({call});")
    returned = Writer(writer.crates, writer.crate, writer.own)
    written = returned.type(output)
    return writer.check(f"let _: {'_' if returned.parameters else written} = {call};")


def fields(writer: Writer, kind: Json | str) -> tuple[dict[str, str], bool]:
    """The types of the public fields of a struct or variant, and whether it has no others."""
    name, inner = tagged(kind)
    numbers = inner if name == "tuple" else inner["fields"] if inner else []
    items = [writer.crates.item(writer.crate, each) for each in numbers if each is not None]
    is_open = None not in numbers and not (isinstance(inner, dict) and inner["has_stripped_fields"])
    return {
        raw(each["name"]): writer.type(each["inner"]["struct_field"]) for each in items
    }, is_open


def raw(name: str) -> str:
    """A field's name, which may be a keyword."""
    return f"r#{name}" if name in ("type", "ref", "match", "in") else name


def literal(path: str, types: dict[str, str]) -> str:
    """A struct or variant built from all its fields, which a new field would break."""
    return f"{path} {{ {', '.join(f'{name}: {value(each)}' for name, each in types.items())} }}"


def data(writer: Writer, path: str, item: Json) -> Iterator[str]:
    """The fields of a struct, or the variants of an enum."""
    kind, inner = tagged(item["inner"])
    arguments = writer.declare(inner["generics"])
    writer.own = f"{path}<{', '.join(arguments)}>" if arguments else path
    is_exhaustive = "non_exhaustive" not in item["attrs"]
    if kind == "struct":
        types, is_open = fields(writer, inner["kind"])
        if is_open and is_exhaustive:
            yield writer.check(f"let _: {writer.own} = {literal(path, types)};")
        elif types:
            reads = (f"let _: &{each} = &it.{name};" for name, each in types.items())
            yield writer.check(f"let it: {writer.own} = any();", *reads)
        return
    variants = [writer.crates.item(writer.crate, each) for each in inner["variants"]]
    arms = []
    for variant in variants:
        name, shape = f"E::{variant['name']}", variant["inner"]["variant"]["kind"]
        types, _ = fields(writer, shape)
        if shape == "plain":
            arms.append(f"{name} => {name},")
        elif "tuple" in shape:
            arms.append(f"{name}(..) => {name}({', '.join(map(value, types.values()))}),")
        else:
            arms.append(f"{name} {{ .. }} => {literal(name, types)},")
    arms += [] if is_exhaustive else ["other => other,"]
    yield writer.check(f"use {path} as E; match {value(writer.own)} {{", *arms, "};")


def implementations(crates: Crates, crate: str, path: str, numbers: list[int]) -> Iterator[str]:
    """The methods and constants of a type, and the traits that it implements."""
    traits = set()
    for block in (crates.item(crate, each)["inner"]["impl"] for each in numbers):
        if block["blanket_impl"] or block["is_negative"]:
            continue
        outer = Writer(crates, crate)
        outer.declare(block["generics"])
        if block["trait"]:
            outer.own = outer.type(block["for"], "'static")
            name = outer.path(block["trait"], "'static")
            is_promised = name.rpartition(":")[2] not in UNPROMISED.split()
            if is_promised and not outer.parameters and not is_unnamed(f"{outer.own} {name}"):
                traits.add((outer.own, name))
            continue
        own = outer.type(block["for"])
        for member in (crates.item(crate, each) for each in block["items"]):
            writer = Writer(crates, crate, own, outer.parameters.copy())
            name = f"{own if own == path else f'<{own}>'}::{member['name']}"
            if constant := member["inner"].get("assoc_const"):
                yield writer.check(f"let _: {writer.type(constant['type'])} = {name};")
            else:
                yield function(writer, name, member["inner"]["function"])
    for own in sorted({own for own, _ in traits}):
        names = " + ".join(sorted(name for each, name in traits if each == own))
        yield f"check! {{ fn is<T: {names}>() {{}} is::<{own}>(); }}"


def trait(writer: Writer, path: str, item: Json) -> Iterator[str]:
    """An implementation of just the required methods, which a new requirement would break."""
    required = []
    for member in (writer.crates.item(writer.crate, each) for each in item["items"]):
        method = member["inner"]["function"]
        yield function(
            Writer(writer.crates, writer.crate, "S", [f"S: {path}"]), f"S::{member['name']}", method
        )
        if not method["has_body"]:
            signature = method["sig"]
            inputs = ", ".join(f"{name}: {writer.type(each)}" for name, each in signature["inputs"])
            output = writer.type(signature["output"] or {"tuple": []})
            required.append(f"fn {member['name']}({inputs}) -> {output} {{ any() }}")
    supertraits = writer.bounds(item["bounds"]).split(" + ")
    derived = ", ".join(DERIVES[each] for each in supertraits if each in DERIVES)
    yield writer.check(f"#[derive({derived})] struct Own; impl {path} for Own {{", *required, "}")


def checks(crates: Crates) -> Iterator[str]:
    """Every line of the result."""
    for path, names in crates.modules.items():
        yield f"check! {{ use {path}::{{{', '.join(names)}}}; }}"
    for (crate, number), path in sorted(crates.paths.items(), key=lambda entry: entry[1]):
        writer, item = Writer(crates, crate), crates.item(crate, number)
        kind, inner = tagged(item["inner"])
        match kind:
            case "function":
                yield function(writer, path, inner)
            case "constant" | "static":
                yield writer.check(f"let _: &{writer.type(inner['type'])} = &{path};")
            case "type_alias":
                arguments = ", ".join(writer.declare(inner["generics"]))
                alias = value(f"{path}<{arguments}>" if arguments else path)
                yield writer.check(f"let _: {writer.type(inner['type'])} = {alias};")
            case "struct" | "enum":
                yield from data(writer, path, item)
                yield from implementations(crates, crate, path, inner["impls"])
            case "trait":
                yield from trait(writer, path, inner)
            case _:
                sys.exit(f"cannot check the {kind} {path}")


def document() -> Path:
    """Run rustdoc, and return the folder of its JSON."""
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "rustdoc")
        script.write_text(RUSTDOC)
        script.chmod(0o755)
        packages = [f"--package=calicogen{name}" for name in ALL_CRATES]
        command = ["cargo", "doc", "--no-deps", "--lib", *packages]
        subprocess.run(command, env=os.environ | {"RUSTDOC": str(script)}, check=True)
    return Path(os.environ.get("CARGO_TARGET_DIR") or Path(__file__).parents[2] / "target") / "doc"


if __name__ == "__main__":
    print("// Written by tests/tools/freeze_rust.py. This file never changes.\n\nuse super::any;\n")
    print(*checks(Crates(Path(sys.argv[1]) if sys.argv[1:] else document())), sep="\n")
