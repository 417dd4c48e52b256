"""The `crd` layer against a real kube-apiserver, over seeded mutations of valid manifests.

CALICOGEN_MUTATIONS sets how many there are for each release, and CALICOGEN_SEED which.
"""

import json
import os

import pytest
from judges import RealCrds, errors_of_each
from mutation import KINDS, SEEDS, Mutator, crds_of, manifest_of

COUNT = int(os.environ.get("CALICOGEN_MUTATIONS", "400"))
SEED = os.environ.get("CALICOGEN_SEED", "1")


@pytest.fixture(scope="module")
def server(apiservers):
    server = apiservers()
    yield server
    server.stop()


@pytest.mark.parametrize("release", ["3.31", "3.32", "3.33"])
def test_the_crd_layer_agrees_with_the_api_server(calicogen, server, upstream, release):
    crds = crds_of(upstream, release)
    assert sorted(crds) == KINDS
    real = RealCrds(server, release, crds)
    assert not any(real.refusals([manifest_of(seed) for seed in SEEDS]))

    manifests = Mutator(crds, f"{SEED} {release}").manifests(COUNT)
    theirs = real.refusals(manifests)
    ours = [
        [error["message"] for error in errors if error["layer"] == "crd"]
        for errors in errors_of_each(calicogen, manifests, release)
    ]

    disagreements = [
        f"{json.dumps(manifest)}\n  server: {refusal}\n  calicogen: {messages}"
        for manifest, refusal, messages in zip(manifests, theirs, ours, strict=True)
        if bool(refusal) != bool(messages)
    ]
    refused = sum(map(bool, theirs))
    print(f"{release}: {COUNT - refused} accepted, {refused} refused, {len(disagreements)} differ")
    assert not disagreements, "\n".join(sorted(disagreements, key=len)[:20])
    assert COUNT / 10 < refused < COUNT * 9 / 10
