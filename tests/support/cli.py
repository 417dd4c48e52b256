"""The `calicogen` binary under test."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support.machine import run


@dataclass(frozen=True)
class Calicogen:
    """Call it to run the binary; it also stands for the binary's path."""

    path: Path

    def __call__(self, *arguments: object, **options: Any) -> subprocess.CompletedProcess[str]:
        """Run the binary. The options are those of `machine.run`, so exit 0 is expected."""
        __tracebackhide__ = True
        return run(self.path, *arguments, **options)

    def __fspath__(self) -> str:
        return str(self.path)

    def __str__(self) -> str:
        return str(self.path)

    def call(self, op: str, **request: object) -> Any:
        """The answer to one protocol request."""
        text = json.dumps({"protocol": 1, "op": op, **request})
        return json.loads(self("call", stdin=text).stdout)

    def diagnostics(self, *arguments: object, **options: Any) -> Any:
        """What `validate -o json` finds."""
        done = self("validate", "-o", "json", *arguments, status=None, **options)
        assert done.returncode in (0, 1), done.stderr
        return json.loads(done.stdout)["diagnostics"]
