"""What tests need from outside the repository."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def need(present, reason):
    """Skip on a user's machine; fail in CI, which must skip nothing."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    need(folder.is_dir(), "needs the face sets in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def models_dir():
    folder = ROOT / ".cache" / "models"
    need(folder.is_dir(), "needs the weights that `make test` prepares from ../shared/models")
    return folder
