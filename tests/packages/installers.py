"""Installing with each tool into a folder of its own, and rendering the example with the result."""

import sys

from support.machine import ROOT, need, run
from support.puppet import UNCHANGED, Node

EXAMPLE = ROOT / "examples/cluster.yml"


def cargo_install(folder, *source, **options):
    """Returns the example as the installed command renders it."""
    run("cargo", "install", "--debug", "--locked", "--root", folder, *source, cwd=folder, **options)
    return run(folder / "bin/calicogen", "render", EXAMPLE).stdout


def pip_install(folder, *arguments, **options):
    """Returns the example as the installed command renders it, and as the module does."""
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    pip = (sys.executable, "-m", "pip", "--python", folder / "bin/python")
    run(*pip, "install", "--no-cache-dir", *arguments, **options)

    script = "import sys, calicogen; print(calicogen.to_yaml(sys.stdin.read()), end='')"
    return [
        run(folder / "bin/calicogen", "render", EXAMPLE).stdout,
        run(folder / "bin/python", "-c", script, stdin=EXAMPLE.read_text(), cwd=folder).stdout,
    ]


def bundle(folder, *arguments, env=None, **options):
    need("bundle")
    own = {"BUNDLE_PATH": folder / "gems", "BUNDLE_USER_HOME": folder / "home"}
    env = {**own, "CALICOGEN_BIN": None, **(env or {})}
    return run("bundle", *arguments, cwd=folder, env=env, **options)


def bundle_render(folder):
    """The example as the bundled gem renders it through its extension, and through its binary."""
    script = ("exec", "ruby", "-e", "require 'calicogen'; print Calicogen.to_yaml($stdin.read)")
    return [
        bundle(folder, *script, stdin=EXAMPLE.read_text(), env={"CALICOGEN_BACKEND": name}).stdout
        for name in ("native", "cli")
    ]


def r10k_install(folder, puppetfile):
    need("r10k")
    (folder / "Puppetfile").write_text(puppetfile)
    run("r10k", "puppetfile", "install", cwd=folder, env={"HOME": folder})


def puppet_render(folder):
    """The example as r10k's module renders it, the same through its extension and its binary."""
    node = Node(folder / "node", folder / "modules")
    node.write("/etc/in.yaml", EXAMPLE.read_text())
    site = "file { '/etc/out.yaml': content => calicogen::to_yaml(file('/etc/in.yaml')) }"
    node.apply(site, env={"CALICOGEN_BACKEND": "native"})
    node.apply(site, env={"CALICOGEN_BACKEND": "cli"}, status=UNCHANGED)
    return node.path("/etc/out.yaml").read_text()


def ansible_render(ansible):
    """The example as a controller's collection renders it."""
    debug = {"msg": f"{{{{ lookup('file', '{EXAMPLE}') | calicogen.calico.to_yaml }}}}"}
    return ansible.play([{"name": "render", "debug": debug}])["render"]["msg"]
