import json
import shutil
import tempfile
from pathlib import Path

import pytest

from support.ansible import Controller, SshTarget


class Vault:
    """Encrypts with one password, which `flags` give to a playbook."""

    def __init__(self, ansible, folder):
        (folder / "password").write_text("open sesame")
        self.ansible = ansible
        self.flags = ("--vault-password-file", folder / "password")

    def encrypt(self, text):
        return self.ansible.run("ansible-vault", "encrypt", *self.flags, "--output=-", stdin=text)

    def inline(self, text):
        """A `!vault` value on one line."""
        return f"!vault {json.dumps(self.encrypt(text))}"


@pytest.fixture(scope="session")
def vault(ansible, tmp_path_factory):
    return Vault(ansible, tmp_path_factory.mktemp("vault"))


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


def ssh_target():
    # Not under tmp_path, whose name is too long for SSH's socket.
    with tempfile.TemporaryDirectory() as folder:
        host = SshTarget(Path(folder))
        yield host
        host.close()


@pytest.fixture(scope="module")
def target():
    """A host that the tests of one file share."""
    yield from ssh_target()


@pytest.fixture
def bare_target():
    """A host that no other test has changed."""
    yield from ssh_target()


@pytest.fixture
def cluster(apiservers):
    """An empty cluster."""
    server = apiservers()
    yield server
    server.stop()
