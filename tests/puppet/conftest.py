import pytest

from support.puppet import Node, install_module


@pytest.fixture(scope="session")
def modules(dist, tmp_path_factory):
    """A module path that holds the packaged module and nothing else."""
    return install_module(dist.puppet_module, tmp_path_factory.mktemp("puppet"))


@pytest.fixture
def node(request, modules, tmp_path):
    """A node with Puppet 7, or with the major version that the test gives as a parameter."""
    return Node(tmp_path / "node", modules, getattr(request, "param", 7))


@pytest.fixture
def cluster(apiservers):
    """An empty cluster, whose one node has not registered yet."""
    server = apiservers()
    yield server
    server.stop()


@pytest.fixture
def controller(node, cluster, releases):
    """A node as kubeadm leaves it, whose Hiera data names the loopback mirror."""
    node.write("/etc/kubernetes/admin.conf", cluster.kubeconfig.read_text())
    node.hiera({"calicogen::install::source": releases.url})
    return node
