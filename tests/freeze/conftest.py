"""The files that users of the releases keep."""

import hashlib

import pytest

from support.releases import mirror


@pytest.fixture
def add_files(tmp_path, upstream):
    """`add_files(release)` copies that release's files into the test's folder, and returns it."""

    def add(release):
        files = release.copy_files(tmp_path / "files")
        if (files / "mirror").is_dir():
            complete(files / "mirror", mirror(upstream).values())
        return files

    return add


@pytest.fixture
def files(release, add_files):
    return add_files(release)


def complete(folder, published):
    """A stored mirror lacks Calico's own files. Its SHA256SUMS says which of them goes where."""
    contents = (each if isinstance(each, bytes) else each.read_bytes() for each in published)
    by_digest = {hashlib.sha256(content).hexdigest(): content for content in contents}
    for digest, name in map(str.split, (folder / "SHA256SUMS").read_text().splitlines()):
        if not (path := folder / name).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(by_digest[digest])
