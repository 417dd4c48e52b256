"""The `calicogen` command, which `python -m calicogen` runs too."""

import signal
import sys

from calicogen import _native


def main() -> int:
    """Run the command and return its exit status."""
    # Python's own handler would hold Ctrl-C back until the command had finished.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run(["calicogen", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
