"""The layout that docs/architecture.md describes."""

import pytest

from source.imports import Crate, circles
from support.machine import ROOT

CRATES = ROOT / "crates"
LAYERS = ["codes", "text", "calico", "schema", "inventory", "checks"]


@pytest.mark.parametrize("name", sorted(folder.name for folder in CRATES.iterdir()))
def test_no_files_import_each_other_in_a_circle(name):
    assert circles(Crate(CRATES / name / "src").uses()) == []


def test_a_layer_of_core_uses_only_those_before_it():
    uses = Crate(CRATES / "core" / "src").uses()
    upwards = [
        f"{'::'.join(module)} uses {'::'.join(used)}"
        for module in uses
        for used in uses[module]
        if module and used and LAYERS.index(used[0]) > LAYERS.index(module[0])
    ]
    assert upwards == []


def test_a_circle_is_seen_through_a_re_export(tmp_path):
    (tmp_path / "lib.rs").write_text("mod a;\nmod b;\nmod c;\npub use b::{B as Renamed};\n")
    (tmp_path / "a.rs").write_text("use crate::{Renamed, c};\n")
    (tmp_path / "b.rs").write_text("fn f() { super::a::g() }\n")
    (tmp_path / "c.rs").write_text('// use crate::a;\nconst T: &str = "crate::a::g";\n')
    assert circles(Crate(tmp_path).uses()) == [["a", "b"]]
