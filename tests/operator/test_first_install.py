"""What only an empty cluster shows: kubeadm's pod range, and who writes `bpfEnabled` first."""

from cluster.real_sites import POD_SUBNET
from stories import assert_converged, calico_node, felix
from support.kubelet import declare_ranges
from support.recordings import record


def test_an_ebpf_install_with_bpf_enabled(real_sites, setup):
    plain = setup.inventory(linux_dataplane="BPF")
    inventory = plain | {"felix_configurations": {"default": {"bpf_enabled": True}}}
    with real_sites(native=setup.is_native, pod_subnet=None) as site:
        site.assert_refused("install", inventory, "missing-pod-subnet")
        site.assert_refused("install", {"version": setup.version}, "missing-pod-subnet")
        own_pools = setup.inventory(ip_pools=None) | {"ip_pools": {"pods": {"cidr": POD_SUBNET}}}
        site.assert_passes("install", own_pools)
        declare_ranges(site.server, POD_SUBNET)

        site.run("install", inventory, "--wait")
        assert "bpffs" in str(calico_node(site)["spec"]["template"]["spec"]["volumes"])
        assert_converged(site, setup, inventory)

        # The field is the operator's, so it outlasts first its line and then its whole section.
        without = plain | {"felix_configurations": {"default": {"log_severity_screen": "Debug"}}}
        for less in (without, plain):
            changed = site.changes("apply", less, "--prune", "--wait")["FelixConfiguration/default"]
            assert "spec.bpfEnabled" not in changed
            assert felix(site, setup)["spec"]["bpfEnabled"] is True
            assert_converged(site, setup, less)
        if setup.is_native:
            record(f"{setup}-ebpf", felix(site, setup))
