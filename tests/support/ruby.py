"""The packaged gem, installed outside the checkout."""

import subprocess
from pathlib import Path
from typing import Any

from support.machine import need, run


class InstalledGem:
    """Runs Ruby programs that can `require 'calicogen'`."""

    def __init__(self, gem: Path, folder: Path) -> None:
        need("ruby", "gem")
        self.folder = folder
        run("gem", "install", "--local", "--no-document", "--install-dir", folder, gem)

    def run(
        self, *command: object, backend: str | None = None, **options: Any
    ) -> subprocess.CompletedProcess[str]:
        """Run a command with the gem in reach. The options are those of `machine.run`."""
        __tracebackhide__ = True
        # The final colon keeps Ruby's own gem folders in the path.
        env = {"GEM_PATH": f"{self.folder}:", "CALICOGEN_BACKEND": backend, "CALICOGEN_BIN": None}
        return run(*command, cwd=self.folder, env=env | options.pop("env", {}), **options)
