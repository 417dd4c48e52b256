"""The RSpec suites, run against the packages, and the files that are generated or must agree."""

import json
import shutil

from support.machine import ROOT, need, run
from support.ruby import InstalledGem


def test_the_gem_passes_its_specs(dist, tmp_path):
    need("rspec")
    InstalledGem(dist.gem, tmp_path).run("rspec", ROOT / "bindings/ruby/spec")


def test_the_signatures_are_valid_rbs():
    validate = (
        "require 'rbs'; require 'rbs/cli'; RBS::CLI.new(stdout: $stdout, stderr: $stderr).run(ARGV)"
    )
    run("ruby", "-e", validate, "--", "-I", ROOT / "bindings/ruby/sig", "validate", "--silent")


def test_the_module_passes_its_specs(node, modules):
    need("rspec")
    env = {"CALICOGEN_MODULE": modules / "calicogen"}
    node.run("rspec", ROOT / "puppet/spec", cwd=node.folder, env=env)


def test_the_reference_is_current(node, tmp_path):
    module = shutil.copytree(ROOT / "puppet", tmp_path / "calicogen", symlinks=True)
    generate = ("strings", "generate", "--format", "markdown", "--confdir", node.confdir)
    log = node.run("puppet", *generate, cwd=module).stdout
    assert "[warn]" not in log
    assert "[error]" not in log
    stale = "run `puppet strings generate --format markdown` in puppet/"
    generated = (module / "REFERENCE.md").read_text()
    assert generated == (ROOT / "puppet/REFERENCE.md").read_text(), stale


def test_the_module_has_the_version_of_its_binary(modules, calicogen):
    metadata = json.loads((modules / "calicogen/metadata.json").read_text())
    assert metadata["version"] in calicogen("--version").stdout.split()
