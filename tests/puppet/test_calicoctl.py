"""calicoctl is verified, and an error page never becomes the binary."""

from puppet_site import on_puppet_7_and_8
from support.puppet import CHANGED_AND_FAILED, declare
from support.releases import ReleaseServer, calicoctl


@on_puppet_7_and_8
def test_only_a_verified_download_replaces_the_file(node, upstream):
    mirror = ReleaseServer(upstream)
    mirror.routes["/v3.30.7/calicoctl-linux-amd64"] = b"<html>Please sign in</html>"
    wanted = {
        "error-page": {"version": "3.30.7", "arch": "amd64"},
        "wrong-digest": {"version": "3.31.7", "arch": "amd64", "sha256": "0" * 64},
        "arm": {"version": "v3.31.7", "arch": "arm64"},
    }
    site = ""
    for name, settings in wanted.items():
        node.write(f"/opt/{name}", "old")
        site += declare("calicogen_calicoctl", f"/opt/{name}", source=mirror.url, **settings)
    site += f"calicogen_calicoctl {{ '/opt/hidden': version => '3.31.7', source => Sensitive('{mirror.url}/hunter2') }}"
    try:
        log = node.apply(site, status=CHANGED_AND_FAILED)
    finally:
        mirror.stop()

    assert "0" * 64 in log
    assert "Error: /Stage[main]/Main/Calicogen_calicoctl[/opt/hidden]" in log
    assert "hunter2" not in log
    assert node.path("/opt/error-page").read_text() == "old"
    assert node.path("/opt/wrong-digest").read_text() == "old"
    assert node.path("/opt/arm").read_bytes() == calicoctl("3.31.7", "arm64")
