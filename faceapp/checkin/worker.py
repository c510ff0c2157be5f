"""A frame worker's process: its models and its heartbeat. Only a call here imports the models."""

import secrets
import threading
import time
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from django.conf import settings
from redis import RedisError

from faceapp.checkin import availability, jobs
from faceapp.vision import weights

if TYPE_CHECKING:
    from faceapp.vision.liveness.observer import Observer
    from faceapp.vision.pipeline import Pipeline

_BEAT_SECONDS = 0.5
_LOOK_SECONDS = 2


@cache
def pipeline() -> "Pipeline":
    from faceapp.vision.pipeline import Pipeline

    return Pipeline(jobs.pack(), settings.MODELS_DIR, settings.PROVIDER)


@cache
def observer() -> "Observer":
    from faceapp.vision.liveness.observer import Observer

    return Observer(pipeline())


def start() -> None:
    """Call once, after any fork. It returns when the weights are loaded, however long they take to appear."""
    name, pack = secrets.token_hex(6), jobs.pack()
    while weights.missing(pack.weights, settings.MODELS_DIR):
        _beat(name, None)
        time.sleep(_LOOK_SECONDS)
    observer()
    threading.Thread(target=_keep_beating, args=(name, pack.model_id), daemon=True).start()


def _keep_beating(name: str, model_id: str) -> None:
    while True:
        _beat(name, model_id)
        time.sleep(_BEAT_SECONDS)


def _beat(name: str, model_id: str | None) -> None:
    with suppress(RedisError):
        availability.beat(name, model_id)
