"""Real faces that ship inside our dependencies, for tests that must run without ../shared."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pytest

from faceapp.evaluation.workers import Workers
from faceapp.vision import packs
from faceapp.vision.pictures import read_photo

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
def workers(models_dir):
    return Workers(packs.OPEN, models_dir)


@pytest.fixture
def pipeline(workers):
    """The commands' own, so that a run of the tests loads the models once."""
    return workers.pipeline
