from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand

from faceapp.ops import weights
from faceapp.ops.errors import SetupError
from faceapp.vision.weights import WeightsError, missing


class Command(BaseCommand):
    help = "Show the weights of the chosen pack, and fetch those that are missing."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--no-fetch", action="store_true", help="only show them")

    def handle(self, *, no_fetch: bool, **options: Any) -> None:
        pack = weights.chosen_pack()
        self.stdout.write(f"Pack {pack.name}, in {settings.MODELS_DIR}")
        try:
            if not no_fetch:
                weights.fetch(pack)
        except WeightsError as error:
            self.stderr.write(str(error))
        absent = missing(pack.weights, settings.MODELS_DIR)
        for weight in pack.weights:
            self.stdout.write(f"  {'missing' if weight in absent else 'ok':8}{weight.name:40}{weight.sha256}")
        if absent:
            raise SetupError(weights.how_to_supply(pack))
