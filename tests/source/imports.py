"""Which Rust files of a crate use which, read from their paths. A re-export is followed to the definition."""

import re
from pathlib import Path

STRINGS_AND_COMMENTS = re.compile(
    r"""r(#*)".*?"\1|'(?:[^'\\]|\\.)'|"(?:[^"\\]|\\.)*"|//[^\n]*""", re.DOTALL
)
USE = re.compile(r"(\bpub(?:\([^)]*\))? )?\buse ([^;]+);")
PATH = re.compile(r"(?<![\w:])\w+(?:::\w+)+")


def flatten(tree):
    """`a::{b, c::{d, e}}` as `a::b`, `a::c::d` and `a::c::e`."""
    while found := re.search(r"([\w:]*)\{([^{}]*)\}", tree):
        members = [found[1] + member.strip() for member in found[2].split(",") if member.strip()]
        tree = tree[: found.start()] + ",".join(members) + tree[found.end() :]
    return [path.strip().replace("::self", "") for path in tree.split(",")]


class Crate:
    def __init__(self, source: Path):
        self.files, self.paths, self.names = {}, {}, {}
        root = "lib" if (source / "lib.rs").exists() else "main"
        for file in source.rglob("*.rs"):
            parts = file.relative_to(source).with_suffix("").parts
            module = parts[:-1] if parts[-1] in ("mod", root) else parts
            if parts[-1] != "tests":
                self.files[module] = file
                self._read(module, file.read_text())

    def _read(self, module, text):
        code = STRINGS_AND_COMMENTS.sub("", re.split(r"#\[cfg\(test\)\]\nmod \w+ \{", text)[0])
        self.paths[module], self.names[module] = set(PATH.findall(USE.sub("", code))), {}
        for public, tree in USE.findall(code):
            for item in flatten(tree):
                path, _, alias = item.partition(" as ")
                self.names[module][alias or path.split("::")[-1]] = path
                if not public:
                    self.paths[module].add(path)

    def _defining(self, module, steps):
        """The module that defines what `steps` name, seen from `module`."""
        if not steps:
            return module
        first, *rest = steps
        if first in ("crate", "super", "self"):
            return self._defining({"crate": (), "super": module[:-1], "self": module}[first], rest)
        if (*module, first) in self.files:
            return self._defining((*module, first), rest)
        path = self.names.get(module, {}).get(first, first).split("::")
        return module if path[0] == first else self._defining(module, path + rest)

    def uses(self):
        """For each module, the others that it takes something from."""
        return {
            module: {self._defining(module, path.split("::")) for path in paths} - {module}
            for module, paths in self.paths.items()
        }


def circles(uses):
    """Each largest group of modules in which every one reaches every other."""
    reach = {}
    for start in uses:
        reach[start], pending = set(), [start]
        while pending:
            new = uses[pending.pop()] - reach[start]
            reach[start] |= new
            pending += new
    groups = {
        frozenset(other for other in reached if start in reach[other])
        for start, reached in reach.items()
    }
    return sorted(
        sorted("::".join(module) or "lib" for module in group) for group in groups if group
    )
