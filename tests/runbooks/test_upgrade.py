"""CI has one operator, so the page is typed in with its version, on a cluster that is set back."""

from cluster.site_under_test import STORAGE, container
from support.earlier import set_back_to_3_29_1

AT_HAND = {"3.31.7": "3.29.2", "3.32.1": "3.29.2", "v1.42.3": "v1.36.5"}


def test_the_real_operator_rolls_the_version_out(runbook):
    for step in runbook.untyped:
        for written, version in AT_HAND.items():
            step.text = step.text.replace(written, version)
            step.shown = [line.replace(written, version) for line in step.shown]
    runbook.start(real_operator=True, inventory={"api_server": True})
    server = runbook.server

    def running():
        calico_node = server.get("apps/v1", "DaemonSet", "calico-node", "calico-system")
        pools = [each["metadata"]["uid"] for each in server.items(STORAGE, "IPPool")]
        return container(calico_node)["image"].rsplit(":", 1)[1], pools

    _, pools = running()
    runbook.follow("1.")
    set_back_to_3_29_1(server, runbook.operator)
    runbook.follow("2.")
    assert running() == ("v3.29.1", pools)
    runbook.site.set(calicoctl=True)
    assert "calicoctl v3.29.2" in runbook.follow()
    assert running() == ("v3.29.2", pools)
