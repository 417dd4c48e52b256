"""A first install with the real operator, from the folder alone."""

from support.kubelet import images
from support.machine import wait_for

# The loopback server is the internet here, and `crane` only notes what the registry would then hold.
CONNECTED = """
calicogen() {{ command calicogen "$@" --source {url}; }}
crane() {{ echo "$3" >>registry; }}
"""
DISCONNECTED = """
unset -f calicogen crane
rm -r calico-mirror
export XDG_CACHE_HOME=$PWD/empty
"""


def test_every_file_is_in_the_folder_and_every_image_in_the_registry(runbook, releases):
    runbook.start(real_operator=True, installed=False, calicoctl=True)
    server, site = runbook.server, runbook.site
    site.sh(CONNECTED.format(url=releases.url))
    runbook.follow("1.", "2.", "3.")
    site.sh(DISCONNECTED)
    runbook.follow("4.")

    def has_scaled_typha():
        """The operator counts the nodes every ten seconds, whatever it has reported."""
        typha = server.get("apps/v1", "Deployment", "calico-typha", "calico-system")
        return typha["status"].get("availableReplicas") == 2

    wait_for("the second Typha", has_scaled_typha)
    site.sh("calicogen status --wait")
    runbook.follow("See that")
    assert images(server) <= set((site.folder / "registry").read_text().split())
    assert "calicoctl v3.29.2" in site.sh("calicoctl version").stdout

    runbook.follow_until("converge")
    site.set(source=releases.url, calicoctl=False)
    runbook.follow()
    assert not [image for image in images(server) if image.startswith("registry.example.com/")]
