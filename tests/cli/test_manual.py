"""The examples in the README and in the general pages of docs/ run as they are printed."""

import os
import re
import shutil

import pytest
import yaml

from support.machine import ROOT, run
from support.manual import examples

GENERAL = ["inventory", "cli", "protocol", "migrating", "repositories", "policy", "flows", "nodes"]
PAGES = ["README.md", *(f"docs/{name}.md" for name in GENERAL)]
MARKDOWN = run("git", "ls-files", "*.md", cwd=ROOT).stdout.splitlines()


@pytest.mark.parametrize("page", PAGES)
def test_console_examples(calicogen, page, tmp_path):
    """`$ cat FILE` shows a file that later commands use. Any other command must print what follows it."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    env = {"PATH": f"{calicogen.path.parent}:{os.environ['PATH']}"}
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(examples(page, "console")), re.M)
    assert steps
    for command, shown in steps:
        file = tmp_path / command.removeprefix("cat ")
        if command.startswith("cat ") and not file.exists():
            file.write_text(shown)
        done = run("bash", "-c", f"exec 2>&1; {command}", cwd=tmp_path, env=env, status=None)
        assert done.stdout == shown, command


def test_the_inventory_page_starts_with_a_clean_inventory(calicogen):
    assert calicogen.diagnostics("-", stdin=examples("docs/inventory.md", "yaml")[0]) == []


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
    named = re.findall(r'<a name="(.*?)"', path.read_text())
    return {*named, *(re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings)}


@pytest.mark.parametrize("page", MARKDOWN)
def test_links_lead_somewhere(page):
    source = ROOT / page
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^) ]+)\)", source.read_text()):
        name, _, anchor = link.partition("#")
        target = source.parent / name if name else source
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_pre_commit_hook_checks_a_commit_that_only_deletes(calicogen, tmp_path):
    hooks = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    site = tmp_path / "site"
    site.mkdir()
    (site / ".pre-commit-config.yaml").write_text(
        yaml.dump({"repos": [{"repo": "local", "hooks": hooks}]})
    )
    for name in ("web", "db"):
        (site / f"{name}.yml").write_text(f"workloads: {{shop/{name}: {{labels: {{app: a}}}}}}")
    (site / "expect.yml").write_text(
        "expect: [{from: shop/web, to: shop/db, port: 5432, verdict: allow}]"
    )
    path = f"{calicogen.path.parent}{os.pathsep}{os.environ['PATH']}"
    env = {"PATH": path, "PRE_COMMIT_HOME": tmp_path / "home", "GIT_CONFIG_GLOBAL": os.devnull}
    options = {"cwd": site, "env": env}
    author = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    commit = ("git", *author, "commit", "--message", "Change")
    for command in (("git", "init"), ("pre-commit", "install"), ("git", "add", "."), commit):
        run(*command, **options)
    run("git", "rm", "db.yml", **options)
    assert "expect.yml:1" in run(*commit, status=1, **options).stderr
