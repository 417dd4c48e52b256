import shutil
import tempfile
from pathlib import Path

import pytest

from support.ansible import Controller, SshTarget


@pytest.fixture(scope="session")
def ansible(dist, tmp_path_factory):
    """A controller with the collection alone, which works through the binary that it carries."""
    return Controller(dist, tmp_path_factory.mktemp("controller"))


@pytest.fixture(scope="session")
def ansible_with_wheel(dist, tmp_path_factory):
    """A controller with the wheel, and a collection with no binary, as one from a checkout is."""
    controller = Controller(dist, tmp_path_factory.mktemp("controller"), wheel=True)
    shutil.rmtree(controller.collection / "bin")
    return controller


@pytest.fixture
def target():
    # Not under tmp_path, which is too long a place for SSH's socket.
    with tempfile.TemporaryDirectory() as folder:
        host = SshTarget(Path(folder))
        yield host
        host.close()
