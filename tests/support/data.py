"""What tests need from outside the repository."""

import os

import pytest

from faceapp.vision import weights
from tests.support.weights import ALL, MODELS, SHARED


def need(present, reason):
    """Skip on a user's machine; fail in CI, which must skip nothing."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def need_weights(wanted):
    absent = ", ".join(weight.name for weight in weights.missing(wanted, MODELS))
    need(not absent, f"needs {absent} in .cache/models, which `make weights` fills")
    return MODELS


@pytest.fixture(scope="session")
def shared_data():
    folder = SHARED / "data"
    need(folder.is_dir(), "needs the face sets in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def models_dir():
    return need_weights(ALL)
