import pytest

from support.puppet import Node, install_module


@pytest.fixture(scope="session")
def modules(dist, tmp_path_factory):
    """A module path that holds the packaged module and nothing else."""
    return install_module(dist.puppet_module, tmp_path_factory.mktemp("puppet"))


@pytest.fixture
def node(modules, tmp_path):
    return Node(tmp_path / "node", modules)
