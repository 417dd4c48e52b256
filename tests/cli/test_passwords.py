"""A typo can turn a password into a key of the map. No diagnostic shows it then either."""

import pytest

PEERS = [
    "bgp_peers: {a: {peer_ip: 1.2.3.4, TYPO}}",
    "{apiVersion: projectcalico.org/v3, kind: BGPPeer, metadata: {name: a}, spec: {TYPO}}",
]


@pytest.mark.parametrize("peer", PEERS)
@pytest.mark.parametrize(
    "typo",
    [
        "password:S3cret",
        "password S3cret",
        "password=S3cret",
        "password: ab,S3cret",
        "password=ab,cd,S3cret",
    ],
)
def test_a_password_in_a_key_is_hidden(calicogen, peer, typo):
    for output in ("text", "json"):
        done = calicogen("validate", "-", "-o", output, stdin=peer.replace("TYPO", typo), status=1)
        assert "S3cret" not in done.stdout + done.stderr
