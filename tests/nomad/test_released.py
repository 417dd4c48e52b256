"""A host with the files that a release wrote carries on under today's binary."""

import pytest

from lab import source_seen
from support.released import holding


@pytest.mark.parametrize("release", holding("files/nomad/host"), ids=str)
def test_a_host_keeps_its_devices_and_addresses(lab, release, tmp_path):
    stored = release.copy_files(tmp_path / "files") / "nomad/host"
    host = lab.host("nomad01", 11)
    for path in stored.rglob("*"):
        if path.is_file():
            host.write(str(path.relative_to(stored)), path.read_text())

    host.nomad("up")
    host.nomad("up", "--dry-run")
    devices = [
        f"{name} {address['local']}/{address['prefixlen']}"
        for name, link in host.links().items()
        for address in link["addr_info"]
        if address["family"] == "inet"
    ]
    web, db = host.container("web"), host.container("db")
    assert source_seen(web, db) == web.address
    containers = [f"first container of web {web.address}", f"first container of db {db.address}"]
    tunnels = [
        f"{name} peer {peer}"
        for name in host.links()
        if name.startswith("vx")
        for peer in host.peers(name)
    ]
    release.assert_kept("nomad-host.txt", devices + containers + tunnels)
