"""A private view of the machine's files, for commands that write to their real paths."""

from pathlib import Path

from support.machine import need, need_root

_PRIVATE = ("etc", "usr/local", "opt")
_ENTER = f"""
set -e
top=$1
[ -z "$2" ] || mount --bind "$2/usr" /usr
shift 2
for folder in {" ".join(_PRIVATE)}; do
  mount -t overlay overlay "/$folder" \
    -o "lowerdir=/$folder,upperdir=$top/root/$folder,workdir=$top/work/$folder"
done
exec "$@"
"""


class Overlay:
    """What a command behind `prefix` writes to /etc, /usr/local and /opt lands under `root`.

    With `system`, the root folder of another Debian, the command runs on that one's /usr.
    """

    def __init__(self, folder: Path, system: Path | None = None) -> None:
        need_root()
        need("unshare")
        self.root = folder / "root"
        self.prefix = [
            "unshare",
            "--mount",
            "sh",
            "-c",
            _ENTER,
            "sh",
            str(folder),
            str(system or ""),
        ]
        for private in _PRIVATE:
            (self.root / private).mkdir(parents=True)
            (folder / "work" / private).mkdir(parents=True)

    def path(self, absolute: str) -> Path:
        """Where a file that was written behind the overlay really is."""
        return self.root / absolute.lstrip("/")

    def write(self, absolute: str, content: str | bytes) -> None:
        """Put a file behind the overlay. Call it only while no command runs there."""
        self.path(absolute).parent.mkdir(parents=True, exist_ok=True)
        self.path(absolute).write_bytes(content.encode() if isinstance(content, str) else content)
