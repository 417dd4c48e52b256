"""Fixtures for the tests that install calicogen."""

import json
import shutil

import pytest

from installers import EXAMPLE
from support.machine import ROOT, run


@pytest.fixture(scope="session")
def cargo_folders():
    return json.loads(run("cargo", "metadata", "--format-version=1", "--no-deps", cwd=ROOT).stdout)


@pytest.fixture
def cheap_build(cargo_folders, tmp_path):
    """Options for a build that reuses the dependencies which the checkout's debug build compiled."""
    env = {
        "CARGO_BUILD_BUILD_DIR": cargo_folders["build_directory"],
        "CARGO_TARGET_DIR": tmp_path / "target",
        "CARGO_INCREMENTAL": 0,
        # Cargo keeps a wrapped workspace's own crates apart, so the checkout's stay as they are.
        "RUSTC_WORKSPACE_WRAPPER": shutil.which("env"),
        "MATURIN_PEP517_ARGS": "--profile dev --locked --compression-method stored",
        "BUNDLE_BUILD__CALICOGEN": "--debug",
    }
    return {"env": env, "timeout": 3000}


@pytest.fixture(scope="session")
def rendered(calicogen):
    """What each installed package must make of the example."""
    return calicogen("render", EXAMPLE).stdout
