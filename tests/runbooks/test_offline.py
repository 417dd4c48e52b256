"""A first install with the real operator, from the folder alone."""

from support.kubelet import OPERATOR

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
    runbook.follow()

    pods = {
        workload["metadata"]["name"]: workload["spec"]["template"]["spec"]
        for kind in ("Deployment", "DaemonSet")
        for workload in server.items("apps/v1", kind)
    }
    assert {OPERATOR, "calico-node", "calico-typha"} <= pods.keys()
    named = {
        each["image"]
        for pod in pods.values()
        for each in pod["containers"] + pod.get("initContainers", [])
    }
    assert named <= set((site.folder / "registry").read_text().split())
    assert "calicoctl v3.29.2" in site.sh("calicoctl version").stdout
