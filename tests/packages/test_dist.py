"""What `cargo xtask dist` writes."""

import os
import re
import tarfile
import tomllib
import zipfile

import pytest

from support.machine import CACHE, ROOT, need, run

VERSION = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]["version"]
# The libraries that every glibc system has.
SYSTEM_LIBRARIES = re.compile(r"lib(c|m|dl|rt|pthread|util|gcc_s)\.so\.\d|ld-linux.*")


@pytest.fixture(scope="module")
def programs(dist, tmp_path_factory):
    """Every ELF file in every package."""
    folder = tmp_path_factory.mktemp("unpacked")
    zipfile.ZipFile(dist.wheel).extractall(folder / "wheel")
    for name, archive in {"collection": dist.collection, "puppet": dist.puppet_module}.items():
        (folder / name).mkdir()
        run("tar", "-xzf", archive, "-C", folder / name)
    run("gem", "unpack", dist.gem, "--target", folder / "gem")
    files = [path for path in folder.rglob("*") if path.is_file()]
    found = [path for path in files if path.read_bytes().startswith(b"\x7fELF")]
    packages = {path.relative_to(folder).parts[0] for path in found}
    assert packages == {"wheel", "collection", "puppet", "gem"}
    return [dist.binary, *found]


def test_everything_runs_on_glibc_2_28(dist, programs):
    need("readelf")
    assert "-cp39-abi3-manylinux_2_28_" in dist.wheel.name
    for program in programs:
        headers = run("readelf", "--wide", "--dynamic", "--version-info", program).stdout
        versions = set(re.findall(r"Name: GLIBC_(\S+)", headers))
        assert max(tuple(map(int, version.split("."))) for version in versions) <= (2, 28), program
        for library in re.findall(r"Shared library: \[(.*)\]", headers):
            assert SYSTEM_LIBRARIES.fullmatch(library), f"{program} needs {library}"

        # A library may be linked with a symbol that the old glibc lacks, which then has no version.
        symbols = run("readelf", "--wide", "--dyn-syms", program).stdout
        unversioned = re.findall(r"GLOBAL +DEFAULT +UND ([^@\s]+)$", symbols, re.MULTILINE)
        assert [name for name in unversioned if not re.match("_?Py|rb_|ruby_", name)] == []


def test_every_package_has_the_workspaces_version(dist, calicogen):
    for package in (dist.wheel, dist.gem, dist.puppet_module, dist.collection):
        assert f"-{VERSION}" in package.name
    assert dist.source.name == f"calicogen-{VERSION}-source.tar.gz"
    # The collection recognises a target's binary by this line.
    assert calicogen("--version").stdout == f"calicogen {VERSION}\n"


def test_the_wheel_and_the_collection_carry_the_licence(dist):
    licence = (ROOT / "LICENSE").read_bytes()
    wheel = zipfile.ZipFile(dist.wheel)
    assert wheel.read(f"calicogen-{VERSION}.dist-info/licenses/LICENSE") == licence
    with tarfile.open(dist.collection) as collection:
        assert collection.extractfile("LICENSE").read() == licence
        assert not [member.name for member in collection if member.issym()]


def test_every_package_has_a_checksum(dist):
    checked = run("sha256sum", "--check", "--strict", "SHA256SUMS", cwd=dist.path).stdout
    packages = sorted(path.name for path in dist.path.glob("calicogen-*") if path.is_file())
    assert checked.splitlines() == [f"{name}: OK" for name in packages]
    assert len(packages) >= 7


def test_pluginsync_sends_nothing_compiled(dist):
    with tarfile.open(dist.puppet_module) as module:
        synced = [each for each in module if each.isfile() and each.name.split("/")[1] == "lib"]
    assert {each.name.rpartition(".")[2] for each in synced} == {"rb"}


def test_the_collection_passes_galaxy_importer(dist, tmp_path):
    programs = CACHE / "importer/bin"
    need(str(programs / "python"))
    env = {
        "PATH": f"{programs}:{os.environ['PATH']}",
        "HOME": tmp_path,
        "PYTHONWARNINGS": "ignore:DSA is deprecated",
        # The project keeps its history in commits.
        "GALAXY_IMPORTER_CHECK_CHANGELOG": "false",
    }
    importer = (programs / "python", "-m", "galaxy_importer.main", dist.collection)
    done = run(*importer, cwd=tmp_path, env=env)
    log = done.stdout + done.stderr
    assert "Importer processing completed successfully" in log
    assert not re.findall(r"^(?:WARNING|ERROR).*", log, re.MULTILINE)
