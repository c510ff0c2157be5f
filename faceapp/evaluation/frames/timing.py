"""Processor time on one thread, taken in turns so that a busy machine slows all alike."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any, ParamSpec, TypeVar

import numpy as np

from faceapp.evaluation.frames import peers
from faceapp.evaluation.liveness.run import MAX_DELAY, run
from faceapp.evaluation.liveness.student import Student, missing_pictures, sittings
from faceapp.vision import pictures, warping
from faceapp.vision.liveness.observation import JPEG_QUALITY
from faceapp.vision.liveness.observer import Observer
from faceapp.vision.liveness.outcome import Passed
from faceapp.vision.pipeline import Pipeline

WIDTH, HEIGHT = 640, 480
BATCH = 5
SWAY = 3  # Pixels to each side.

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Stopwatch:
    def __init__(self) -> None:
        self.laps: dict[str, list[float]] = defaultdict(list)

    def timed(self, name: str, step: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        def lap(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
            start = time.process_time()
            result = step(*args, **kwargs)
            self.laps[name].append(1000 * (time.process_time() - start))
            return result

        return lap

    def mean(self, name: str) -> float | None:
        return round(fmean(self.laps[name]), 2) if self.laps[name] else None


class WebcamStudent(Student):
    def frame(self, now: float) -> bytes:
        """A live head is never quite still, and an unchanged frame would be unfairly cheap."""
        return webcam_frame(self.picture(now), sway=round(SWAY * math.sin(2 * now)))


@lru_cache(maxsize=1024)
def webcam_frame(picture: Path, sway: int = 0) -> bytes:
    image = pictures.read_photo(picture)
    image = warping.rescale(image, min(WIDTH / image.shape[1], HEIGHT / image.shape[0]))
    return pictures.encode_jpeg(np.roll(image, sway, axis=1), JPEG_QUALITY)


def sample(folder: Path, most: int) -> list[bytes]:
    """Readable pictures from all over the folder, as 640 x 480 frames."""
    files = sorted(path for path in folder.rglob("*") if path.suffix.lower() in pictures.PHOTO_SUFFIXES)
    frames = []
    for file in Random(0).sample(files, max(0, min(most, len(files)))):
        with suppress(pictures.PictureError):
            frames.append(webcam_frame(file))
    return frames


def measure(pipeline: Pipeline, frames: list[bytes], folder: Path) -> dict[str, Any]:
    watch = Stopwatch()
    steps = {
        "baseline": peers.opencv(pipeline.models_dir),
        "insightface": peers.insightface(pipeline),
        "full": partial(everything, pipeline),
    }
    check_ins = _check_ins(pipeline, folder, watch)
    passes: list[bool] = []
    for start in range(0, len(frames), BATCH):
        for name, step in steps.items():
            if step:
                step(frames[start])  # Warms up, and refills the caches that the other steps emptied.
                for frame in frames[start : start + BATCH]:
                    watch.timed(name, step)(frame)
        passes += islice(check_ins, 1)

    baseline, full, stream = (watch.mean(name) for name in ("baseline", "full", "stream"))
    return {
        "baseline_ms": baseline,
        "insightface_ms": watch.mean("insightface"),
        "full_ms": full,
        "stream_ms": stream,
        "full_speedup": baseline and full and round(baseline / full, 1),
        "stream_speedup": baseline and stream and round(baseline / stream, 1),
        "pictures": len(frames),
        "check_ins": {"tried": len(passes), "passed": sum(passes), "frames": len(watch.laps["stream"])},
        "provider": pipeline.runtime.provider,
    }


def everything(pipeline: Pipeline, jpeg: bytes) -> object:
    """Detection, landmarks, pose, quality, both passive models and the embedding."""
    image = pictures.decode_frame(jpeg)
    found = pipeline.detect(image)
    face = pipeline.face(image, found[0]) if found else None
    return face and (face.quality, pipeline.passive.score(image, face.box), pipeline.embed(face.crop))


def _check_ins(pipeline: Pipeline, folder: Path, watch: Stopwatch) -> Iterator[bool]:
    """Whole check-ins, for as long as they are wanted, by each person in the folder in turn."""
    people = [
        each
        for each in sittings(folder, "2") + sittings(folder / "turns", "2")
        if not missing_pictures([each])
    ]
    observe = watch.timed("stream", Observer(pipeline).observe)
    random = Random(0)
    for sitting in cycle(people):
        student, delay = WebcamStudent(sitting, random), random.uniform(0, MAX_DELAY)
        finished = run(student, observe, pipeline.pack.thresholds.same_person, random, delay=delay)
        yield isinstance(finished.outcome, Passed)
