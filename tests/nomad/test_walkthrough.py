"""The first section of docs/nomad.md, followed as it is written."""

from lab import source_seen
from nomad_manual import block


def test_setting_up_a_site(lab, light_release, calicogen, tmp_path):
    spec = tmp_path / "nomad.yml"
    spec.write_text(block("yaml") + f"plugins: {{base_url: {light_release.folder}}}\n")
    command, *table = block("console").splitlines()
    assert calicogen(*command.split()[2:], cwd=tmp_path).stdout.splitlines() == table

    agents = lab.agents(2)
    for host in agents:
        host.sh(f"PATH=/usr/local/bin:$PATH\ncd {tmp_path}\n{block('sh')}")
    agents[0].nomad("check")
    assert source_seen(*(host.container("cni1") for host in agents)) == "192.168.3.3"
