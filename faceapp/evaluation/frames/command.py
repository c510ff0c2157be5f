"""Time one frame, from JPEG bytes to result, against OpenCV's and InsightFace's own pipelines."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from faceapp.vision import packs, weights


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=Path, help="pictures; with the layout of liveness/turns, check-ins too"
    )
    parser.add_argument("--pictures", type=int, default=120, help="the most to time (default: %(default)s)")


def run(options: dict[str, Any]) -> dict[str, Any]:
    from faceapp.evaluation.frames import timing
    from faceapp.vision.pipeline import Pipeline

    frames = timing.sample(options["folder"], options["pictures"])
    if not frames:
        raise CommandError(f"There are no pictures to time under {options['folder']}.")
    try:
        pack = packs.choose(
            settings.PACK, settings.MODELS_DIR, terms_accepted=settings.ACCEPT_INSIGHTFACE_TERMS
        )
        weights.require((weights.YUNET, weights.SFACE), settings.MODELS_DIR)
        pipeline = Pipeline(pack, settings.MODELS_DIR, settings.PROVIDER)
    except weights.WeightsError as error:
        raise CommandError(str(error)) from error
    return timing.measure(pipeline, frames, options["folder"])
