"""Files are replaced whole, keep their owner and mode, and leave no temporary file behind."""

import fcntl
import os
import signal
import subprocess
from contextlib import suppress

import pytest

from support.layers import read_tree
from support.machine import need_root, wait_for

LEFTOVER = ".calicogen-0123456789ab.tmp"


def hidden(folder):
    return sorted(path.name for path in folder.rglob(".*"))


def render(calicogen, out, order):
    calicogen("render", "-", "--out-dir", out, stdin=f"tiers: {{a: {{order: {order}}}}}")


def interrupt(calicogen, tmp_path, how):
    """Send a signal to `render --out-dir` in the middle of writing two files.

    It reads each file that it is about to replace. The second is a named pipe, which holds it there.
    """
    inventory, out = tmp_path / "tiers.yml", tmp_path / "out"
    inventory.write_text("tiers: {a: {order: 1}, b: {order: 2}}")
    out.mkdir()
    os.mkfifo(out / "b-tier.yml")

    def open_pipe():
        # This fails until the pipe has a reader.
        with suppress(OSError):
            return os.open(out / "b-tier.yml", os.O_WRONLY | os.O_NONBLOCK)

    # A shell's background jobs and `nohup` hand down signals that are ignored.
    command = ["env", "--default-signal", calicogen, "render", inventory, "--out-dir", out]
    with subprocess.Popen(command) as process:
        pipe = wait_for("the write to reach the pipe", open_pipe)
        temporary = hidden(out)
        process.send_signal(how)
        os.close(pipe)
    assert (len(temporary), process.returncode) == (1, -how)
    return out


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_waits_for_the_write(calicogen, tmp_path, how):
    out = interrupt(calicogen, tmp_path, how)
    assert hidden(out) == []
    assert sorted(read_tree(out)) == ["a-tier.yml", "b-tier.yml"]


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
