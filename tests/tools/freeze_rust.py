#!/usr/bin/env python3
"""Prints Rust code that compiles only while this checkout's public Rust interface stays.

    tests/tools/freeze_rust.py [FOLDER] > crates/calicogen/tests/it/released/v0_1_2.rs

It reads rustdoc's JSON from FOLDER, or else runs `cargo doc` for it. A check that an earlier
release's file has is left out. A type that has no public path is written `_`, since no user can
name it either.
"""

import os
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path

from rustdoc_json import Crates, Json, Writer, is_unnamed, tagged

ROOT = Path(__file__).resolve().parents[2]
RELEASED = ROOT / "crates/calicogen/tests/it/released"
# Only rustdoc may see this variable: build scripts that see it are run again.
RUSTDOC = (
    '#!/bin/sh\nRUSTC_BOOTSTRAP=1 exec rustdoc "$@" -Z unstable-options --output-format json\n'
)
# Unstable traits, and automatic ones that no caller relies on.
UNPROMISED = "Freeze RefUnwindSafe StructuralPartialEq TrivialClone Unpin UnsafeUnpin UnwindSafe"
DERIVES = {
    "Copy": "Clone, Copy",
    "Ord": "PartialEq, Eq, PartialOrd, Ord",
    "std::fmt::Debug": "Debug",
}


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
        manifest = tomllib.loads((ROOT / "crates/calicogen/Cargo.toml").read_text())
        names = [name for name in manifest["dependencies"] if name.startswith("calicogen-")]
        packages = [f"--package={name}" for name in ("calicogen", *names)]
        command = ["cargo", "doc", "--no-deps", "--lib", *packages]
        subprocess.run(command, env=os.environ | {"RUSTDOC": str(script)}, check=True)
    return Path(os.environ.get("CARGO_TARGET_DIR") or ROOT / "target") / "doc"


if __name__ == "__main__":
    earlier = {line for path in RELEASED.glob("v*.rs") for line in path.read_text().splitlines()}
    today = checks(Crates(Path(sys.argv[1]) if sys.argv[1:] else document()))
    print("// Written by tests/tools/freeze_rust.py. This file never changes.\n\nuse super::any;\n")
    print(*(line for line in today if line not in earlier), sep="\n")
