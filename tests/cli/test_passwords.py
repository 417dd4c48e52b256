"""A slip that makes a key of a password does not bring it into a diagnostic."""

import pytest

PEERS = [
    "bgp_peers: {a: {peer_ip: 1.2.3.4, SLIP}}",
    "{apiVersion: projectcalico.org/v3, kind: BGPPeer, metadata: {name: a}, spec: {SLIP}}",
]


@pytest.mark.parametrize("peer", PEERS)
@pytest.mark.parametrize(
    "slip",
    [
        "password:S3cret",
        "password S3cret",
        "password=S3cret",
        "password: ab,S3cret",
        "password=ab,cd,S3cret",
    ],
)
def test_a_password_in_a_key_is_hidden(calicogen, peer, slip):
    for output in ("text", "json"):
        done = calicogen("validate", "-", "-o", output, stdin=peer.replace("SLIP", slip), status=1)
        assert "S3cret" not in done.stdout + done.stderr
