"""Files are replaced whole, keep their owner and mode, and leave no temporary file behind."""

import fcntl
import json
import os
import signal
import subprocess

import pytest

from support.machine import need_root

LEFTOVER = ".calicogen-0123456789ab.tmp"


def hidden(folder):
    return sorted(path.name for path in folder.rglob(".*"))


def render(calicogen, out, order):
    calicogen("render", "-", "--out-dir", out, stdin=f"tiers: {{a: {{order: {order}}}}}")


def interrupt(calicogen, tmp_path, how):
    """Send a signal to `render --out-dir` once its first temporary file is there."""
    sets = {f"s{number}": {"nets": ["192.0.2.0/24"]} for number in range(3000)}
    inventory, out = tmp_path / "sets.json", tmp_path / "out"
    inventory.write_text(json.dumps({"global_network_sets": sets}))
    out.mkdir()
    with subprocess.Popen([calicogen, "render", inventory, "--out-dir", out]) as process:
        while not any(out.iterdir()):
            assert process.poll() is None
        process.send_signal(how)
    assert process.returncode == -how
    return out


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_waits_for_the_write(calicogen, tmp_path, how):
    out = interrupt(calicogen, tmp_path, how)
    assert hidden(out) == []
    assert len(list(out.iterdir())) == 3000


def test_the_next_run_removes_what_a_killed_one_left(calicogen, tmp_path):
    out = interrupt(calicogen, tmp_path, signal.SIGKILL)
    assert hidden(out)
    (out / ".calicogen-config").write_text("the user's own")
    render(calicogen, out, 1)
    assert hidden(out) == [".calicogen-config"]


def test_the_files_of_a_running_write_are_left_alone(calicogen, tmp_path):
    (tmp_path / LEFTOVER).touch()
    folder = os.open(tmp_path, os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_SH)
    render(calicogen, tmp_path, 1)
    assert hidden(tmp_path) == [LEFTOVER]
    os.close(folder)
    render(calicogen, tmp_path, 1)
    assert hidden(tmp_path) == []


def test_a_replaced_file_keeps_its_owner_and_mode(calicogen, tmp_path):
    need_root()
    render(calicogen, tmp_path, 1)
    file = tmp_path / "a-tier.yml"
    os.chown(file, 1234, 4321)
    file.chmod(0o640)
    render(calicogen, tmp_path, 2)
    assert "order: 2" in file.read_text()
    stat = file.stat()
    assert (stat.st_uid, stat.st_gid, stat.st_mode & 0o7777) == (1234, 4321, 0o640)
