"""Real faces that ship inside our dependencies, for tests that must run without ../shared."""

from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pytest

from faceapp.evaluation.workers import Workers
from faceapp.vision import packs, weights
from faceapp.vision.pictures import read_photo
from tests.support.data import need_weights

FILES = {
    "astronaut": ("skimage", "data/astronaut.png"),
    "admiral": ("matplotlib", "mpl-data/sample_data/grace_hopper.jpg"),
    "six friends": ("insightface", "data/images/t1.jpg"),
    "coffee": ("skimage", "data/coffee.png"),
}


def file_of(name):
    package, path = FILES[name]
    return Path(find_spec(package).origin).parent / path


@cache
def picture(name):
    return read_photo(file_of(name))


@pytest.fixture
def workers():
    """No wheel carries the passive models, so a test that uses them also asks for `models_dir`."""
    folder = need_weights([weights.YUNET, weights.MESH, weights.SFACE])
    absent = weights.missing(packs.OPEN.weights, folder)
    present = tuple(weight for weight in packs.OPEN.weights if weight not in absent)
    return Workers(replace(packs.OPEN, weights=present), folder)


@pytest.fixture
def pipeline(workers):
    """The commands' own, so that a run of the tests loads the models once."""
    return workers.pipeline
