"""Installing the CNI plugins. The archives here hold small scripts; test_agent.py installs the real ones."""

import hashlib
import io
import json
import tarfile
import threading

import pytest

from lab import NEEDED_PLUGINS as PLUGINS


def archive(label, names=PLUGINS):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name in names:
            content = f"#!/bin/sh\necho {label}\n".encode()
            member = tarfile.TarInfo(f"./{name}")
            member.size, member.mode = len(content), 0o755
            tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def digest(content):
    return hashlib.sha256(content).hexdigest()


class Mirror:
    def __init__(self, server, calicogen, folder):
        self.server, self.calicogen, self.folder = server, calicogen, folder
        self.dest = folder / "bin"

    def publish(self, version, content, arch="amd64", checksum=None):
        path = f"/v{version}/cni-plugins-linux-{arch}-v{version}.tgz"
        self.server.routes[path] = content
        self.server.routes[f"{path}.sha256"] = (
            f"{checksum or digest(content)}  plugins.tgz\n".encode()
        )
        return digest(content)

    def install(self, version, *flags, arch="amd64", sha256=None, status=0):
        plugins = {"version": version, "base_url": self.server.url, "sha256": sha256}
        spec = json.dumps({"hosts": {}, "networks": {}, "plugins": plugins})
        command = ("nomad", "plugins", "-", "--dest", self.dest, "--arch", arch, *flags)
        return self.calicogen(
            *command, stdin=spec, status=status, env={"CALICOGEN_CACHE_DIR": self.folder / "cache"}
        )

    def installed(self):
        return {path.name: path.read_text().split()[-1] for path in self.dest.glob("[!.]*")}


@pytest.fixture
def mirror(file_server, calicogen, tmp_path):
    return Mirror(file_server, calicogen, tmp_path)


@pytest.mark.parametrize("arch", ["amd64", "arm64"])
def test_the_releases_checksum_is_used_and_a_second_run_fetches_nothing(mirror, arch):
    for published in ["amd64", "arm64"]:
        mirror.publish("1.4.0", archive(published), published)
    mirror.install("1.4.0", "--dry-run", arch=arch, status=1)
    assert not mirror.dest.exists()
    assert "nomad-unverified-plugins" in mirror.install("1.4.0", arch=arch).stderr
    assert mirror.installed() == dict.fromkeys(PLUGINS, arch)

    mirror.server.requests.clear()
    assert mirror.install("v1.4.0", arch=arch).stdout.startswith("found")
    assert mirror.server.requests == []


def test_the_users_digest_overrules_the_releases(mirror):
    pinned = mirror.publish("1.4.0", archive("good"), checksum="0" * 64)
    assert "wrong sha256" in mirror.install("1.4.0", status=2).stderr
    mirror.install("1.4.0", sha256={"amd64": pinned, "arm64": "1" * 64})

    mirror.publish("1.5.0", archive("swapped"))
    assert "wrong sha256" in mirror.install("1.5.0", sha256={"amd64": "2" * 64}, status=2).stderr
    assert set(mirror.installed().values()) == {"good"}


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"not an archive", "not a release of the CNI plugins"),
        (archive("new")[:-60], "not a release of the CNI plugins"),
        (archive("new", PLUGINS[1:]), "no program `bridge`"),
        (archive("new", [*PLUGINS, "../outside"]), "not a plain file at its top"),
    ],
    ids=["garbage", "cut short", "incomplete", "leaves the folder"],
)
def test_a_bad_archive_changes_nothing(mirror, content, complaint):
    mirror.publish("1.4.0", archive("old"))
    mirror.install("1.4.0")
    mirror.publish("1.5.0", content)
    assert complaint in mirror.install("1.5.0", status=2).stderr
    assert "404" in mirror.install("1.6.0", status=2).stderr
    assert mirror.installed() == dict.fromkeys(PLUGINS, "old")
    assert not (mirror.folder / "outside").exists()


def test_an_upgrade_leaves_no_gap_and_keeps_other_plugins(mirror):
    mirror.publish("1.4.0", archive("old", [*PLUGINS, "retired"]))
    mirror.publish("1.5.0", archive("new"))
    mirror.install("1.4.0")
    (mirror.dest / "calico").write_text("foreign")
    seen, done = set(), threading.Event()

    def watch():
        while not done.is_set():
            try:
                seen.add((mirror.dest / "bridge").read_text())
            except OSError as error:
                seen.add(str(error))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        mirror.install("1.5.0")
    finally:
        done.set()
        watcher.join()
    assert seen <= {"#!/bin/sh\necho old\n", "#!/bin/sh\necho new\n"}
    assert mirror.installed() == dict.fromkeys(PLUGINS, "new") | {"calico": "foreign"}


@pytest.mark.parametrize(
    "damage",
    [lambda path: path.unlink(), lambda path: path.write_text("x"), lambda path: path.chmod(0o644)],
)
def test_a_damaged_plugin_is_replaced(mirror, damage):
    mirror.publish("1.4.0", archive("good"))
    mirror.install("1.4.0")
    damage(mirror.dest / "portmap")
    assert mirror.install("1.4.0").stdout.startswith("installed")
    assert mirror.installed()["portmap"] == "good"
