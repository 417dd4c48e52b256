"""What the tests of the module share."""

import stat

import pytest

on_puppet_7_and_8 = pytest.mark.parametrize("node", [7, 8], indirect=True)


def mode(node, path):
    return stat.S_IMODE(node.path(path).stat().st_mode)
