"""The `crd` layer against a real kube-apiserver, over seeded mutations of valid manifests.

CALICOGEN_MUTATIONS sets how many there are for each release, and CALICOGEN_SEED which.
"""

import json
import os

import pytest

from judges import RealCrds, errors_of_each, without_descriptions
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
    assert_agreement(manifests, theirs, crd_errors(calicogen, manifests, "--release", release))


@pytest.mark.parametrize("release", ["3.32", "3.33"])
def test_the_rust_rules_agree_with_the_cel_they_mirror(calicogen, upstream, release, tmp_path):
    crds = crds_of(upstream, release)
    bundle = tmp_path / "crds.yaml"
    bundle.write_text(
        "".join(f"--- {json.dumps(without_descriptions(c))}\n" for c in crds.values())
    )

    manifests = Mutator(crds, f"{SEED} {release} CEL").manifests(COUNT)
    theirs = crd_errors(calicogen, manifests, "--release", release, "--crds", bundle)
    assert any("crd-rule-failed" in codes for codes in theirs)
    assert_agreement(manifests, theirs, crd_errors(calicogen, manifests, "--release", release))


def crd_errors(calicogen, manifests, *flags):
    return [
        [error["code"] for error in errors if error["layer"] == "crd"]
        for errors in errors_of_each(calicogen, manifests, *flags)
    ]


def assert_agreement(manifests, theirs, ours):
    disagreements = [
        f"{json.dumps(manifest)}\n  they: {their_errors}\n  we: {our_errors}"
        for manifest, their_errors, our_errors in zip(manifests, theirs, ours, strict=True)
        if bool(their_errors) != bool(our_errors)
    ]
    refused = sum(map(bool, theirs))
    print(f"{COUNT - refused} accepted, {refused} refused, {len(disagreements)} differ")
    assert not disagreements, "\n".join(sorted(disagreements, key=len)[:20])
    assert COUNT / 10 < refused < COUNT * 9 / 10
