from cluster.site_under_test import STORAGE, variables

PARTNERS = {"nets": ["198.51.100.0/24"]}


def test_the_cluster_and_then_the_data_go_back(runbook):
    runbook.start(real_operator=True)
    site, server = runbook.site, runbook.server

    def mtu():
        node = server.get("apps/v1", "DaemonSet", "calico-node", "calico-system")
        return variables(node).get("FELIX_VXLANMTU")

    site.set(inventory={"global_network_sets": {"partners": PARTNERS}})
    site.sh("git commit -qam 'Add the partners' && calicogen apply $data")
    site.set(mtu=9000, inventory={"global_network_sets": {"partners": False}})
    site.sh("git commit -qam 'Use jumbo frames' && converge")
    assert (mtu(), server.items(STORAGE, "GlobalNetworkSet")) == ("9000", [])

    runbook.follow_until("git revert")
    assert mtu() is None
    assert server.get(STORAGE, "GlobalNetworkSet", "partners")["spec"] == PARTNERS

    # A run that writes anything replaces the backup.
    backup = site.node.path("/etc/kubernetes/calico-backup.json")
    before = backup.read_bytes()
    runbook.follow()
    assert backup.read_bytes() == before
