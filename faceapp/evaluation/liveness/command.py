"""Run simulated students and attackers through the liveness check."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from faceapp.evaluation.liveness import footage
from faceapp.vision import weights


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="holds turns/, and optionally sequences/ and stills/")
    parser.add_argument("--attempts", type=int, default=320, help="for each case (default: %(default)s)")
    parser.add_argument("--jobs", type=int, help="processes (default: one for each core)")


def run(options: dict[str, Any]) -> dict[str, Any]:
    from faceapp.evaluation.liveness.report import measure

    folder, attempts, jobs = options["folder"], options["attempts"], options["jobs"]
    if attempts < 1 or (jobs is not None and jobs < 1):
        raise CommandError("--attempts and --jobs must be at least 1.")
    found = footage.find(folder)
    workers = options["workers"]
    weights.require(workers.pack.weights, workers.models_dir)
    return measure(workers, found, attempts, jobs)
