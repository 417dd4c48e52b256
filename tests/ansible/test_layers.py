"""The role's suffixed variables, and the places that a failed play names."""

import pytest

from support.ansible import FAILED
from support.layers import write_tree
from support.manual import example_files

SITES = example_files("docs/sites.md")


@pytest.fixture
def play(ansible, tmp_path):
    """Runs the role on the manual's sites, from the first task that needs no cluster."""

    def run(files, *flags, **options):
        write_tree(tmp_path, SITES | files)
        dest = f"{tmp_path}/{{{{ group_names[0] }}}}.yml"
        return ansible.write_manifests(tmp_path, dest, "-i", "hosts.ini", *flags, **options)

    return run


def test_the_manuals_sites_are_the_same_both_ways(play, calicogen, tmp_path):
    play({})
    for site, own in {"fra": "10.245.0.0/16", "ams": "mtu: 8950", "lon": "198.51.100.0/28"}.items():
        written = (tmp_path / f"{site}.yml").read_text()
        ours = calicogen("render", "--hiera", "hiera.yaml", "--fact", f"site={site}", cwd=tmp_path)
        assert (ours.stdout, ours.stderr) == (written, "")
        assert own in written
        assert "name: dashboards" in written


def test_a_failed_play_names_where_each_value_was_written(play):
    shared = SITES["group_vars/all.yml"].replace("action: Allow", "action: Alow")
    london = SITES["group_vars/lon.yml"].replace("198.51.100.0/28", "'{{ net }}'")
    files = {
        "group_vars/all.yml": shared.replace("10.244.0.0/16", "10.244.0.0/33"),
        "group_vars/lon.yml": f"{london}net: 198.51.100.0/33\ncalicogen_mtu: -5\n",
    }
    log = play(files, "--limit", "lon", status=FAILED)
    for place in ["all.yml:4:", "all.yml:11:", "lon.yml:5:", "lon.yml:6:"]:
        assert f"group_vars/{place}" in log
