"""Random series of edits. The lab runs them through Calico's API server; here its traces are replayed."""

import pytest

from cluster.series import rewrite_as_calico, run_series


@pytest.mark.parametrize("seed", range(2))
def test_a_series_of_edits_ends_as_a_fresh_apply_does(calico_site, seed):
    def switch(random):
        if random.random() < 0.4:
            rewrite_as_calico(calico_site.server)

    run_series(calico_site, seed, 4, switch)
