"""An install that has nothing but a mirror folder."""

import json

from stories import assert_converged
from support.kubelet import images


def test_a_mirror_has_every_file_and_names_every_image(
    calicogen, real_sites, setup, releases, tmp_path
):
    inventory = setup.inventory()
    inventory["installation"] |= {"registry": "registry.example.com/", "image_path": "mirror"}
    folder = tmp_path / "mirror"
    flags = ("--out-dir", folder, "--source", releases.url)
    calicogen("mirror", "-", *flags, stdin=json.dumps(inventory))

    with real_sites(native=setup.is_native) as site:
        site.source = folder
        offline = {"XDG_CACHE_HOME": str(tmp_path / "empty"), "CALICOGEN_OFFLINE": "1"}
        site.run("install", inventory, "--wait", env=offline)
        assert_converged(site, setup, inventory)
        named = images(site.server)
    assert f"registry.example.com/mirror/node:v{setup.version}" in named
    assert named <= set((folder / "images.txt").read_text().split())
