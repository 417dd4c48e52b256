"""Every test here runs once for each release."""

import shutil

import pytest

from support.released import RELEASES


@pytest.fixture(params=RELEASES, ids=str)
def release(request):
    return request.param


@pytest.fixture
def files(release, tmp_path):
    """A copy of the release's stored files."""
    return shutil.copytree(release.files, tmp_path / "files")
