"""pip and Bundler, each in a folder of its own."""

import sys

from support.machine import ROOT, need, run

EXAMPLE = ROOT / "examples/cluster.yml"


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
