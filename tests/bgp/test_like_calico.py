"""`bgp map` against what Calico's confd wrote in the lab, and against BIRD."""

import pytest

from bgp import bird
from bgp.confd import assert_same_routes, assert_same_sessions, bgp_map, recorded
from bgp.sites import NAMED

RECORDED = recorded()


@pytest.mark.parametrize("name", RECORDED)
def test_what_confd_and_bird_did_in_the_lab(calicogen, name):
    seen = RECORDED[name]
    answer = bgp_map(calicogen, seen["site"], "--release", "3.33")
    assert_same_sessions(seen["site"], seen["protocols"], answer)
    assert_same_routes(seen["site"], seen["missing"], answer)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "count"), [("mesh", 0), ("reflectors", 0), ("one-cluster-id", 8)])
def test_bird_lacks_the_routes_that_the_map_says(calicogen, name, count, tmp_path):
    site, written = NAMED[name], RECORDED[name]["protocols"]
    assert site == RECORDED[name]["site"]
    bird.configure(site, written, tmp_path)
    missing = bird.missing_routes(site, written, tmp_path)
    ours = bgp_map(calicogen, site)["missing_routes"]
    assert [(each["node"], each["from"]) for each in ours] == missing
    assert len(missing) == count
