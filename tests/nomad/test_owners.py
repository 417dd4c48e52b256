"""Run as root, the commands leave a user's files to that user."""

import json
import os

from support.machine import need_root

USER = (1234, 5678)


def owners_and_modes(folder):
    stats = {path: path.stat() for path in folder.rglob("*") if path.is_file()}
    return {path: (stat.st_uid, stat.st_gid, stat.st_mode) for path, stat in stats.items()}


def test_plan_render_and_plugins_keep_owners_and_modes(calicogen, light_release, tmp_path):
    need_root()
    file, root = tmp_path / "nomad.yml", tmp_path / "root"
    spec = {
        "hosts": {"a": {"address": "10.90.0.11"}},
        "networks": {"web": {"cidr": "192.168.3.0/24", "slots": 8}},
        "plugins": {"base_url": light_release.folder},
    }

    def run_all(mtu):
        file.write_text(json.dumps(spec | {"mtu": mtu}))
        assert "pinned" in calicogen("nomad", "plan", file).stderr
        calicogen("nomad", "render", file, "--host", "a", "--out-dir", root)
        assert "installed" in calicogen("nomad", "plugins", file, "--dest", root / "bin").stdout

    run_all(1500)
    for path in owners_and_modes(tmp_path):
        os.chown(path, *USER)
    file.chmod(0o640)
    (root / "opt/cni/config/web.conflist").chmod(0o664)
    (root / "bin/bridge").write_text("damaged")
    before = owners_and_modes(tmp_path)
    run_all(9000)
    assert "8950" in (root / "opt/cni/config/web.conflist").read_text()
    assert owners_and_modes(tmp_path) == before
