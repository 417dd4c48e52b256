"""Calico's download sites on loopback: the manifests and calicoctl, at their published paths."""

import hashlib
from pathlib import Path

from support.fileserver import FileServer

# The version that each folder of the upstream manifests holds.
VERSIONS = {
    "3.29": "3.29.2",
    "3.30": "3.30.7",
    "3.31": "3.31.7",
    "3.32": "3.32.1",
    "3.33": "3.33.0",
}


def calicoctl(version: str, arch: str) -> bytes:
    """What the server hands out as calicoctl: a script that says which build it is."""
    return f"#!/bin/sh\necho calicoctl v{version} {arch}\n".encode()


def mirror(upstream: Path) -> dict[str, Path | bytes]:
    """What a mirror of every release holds, by path."""
    files: dict[str, Path | bytes] = {}
    for release, version in VERSIONS.items():
        for file in (upstream / f"calico-{release}").glob("*.yaml"):
            files[f"/v{version}/manifests/{file.name}"] = file
        for file in (upstream / "layouts" / f"v{version}").glob("*.yaml"):
            files[f"/v{version}/manifests/{file.name}"] = file
        sums = ""
        for arch in ("amd64", "arm64"):
            binary = calicoctl(version, arch)
            files[f"/v{version}/calicoctl-linux-{arch}"] = binary
            sums += f"{hashlib.sha256(binary).hexdigest()}  calicoctl-linux-{arch}\n"
        files[f"/v{version}/SHA256SUMS"] = sums.encode()
    return files


class ReleaseServer(FileServer):
    """Its `url` is a `--source` for both `install` and `calicoctl`. Edit `routes` to break it."""

    def __init__(self, upstream: Path) -> None:
        super().__init__()
        self.routes.update(mirror(upstream))
