from typing import Any

from django.core.management import BaseCommand

from faceapp.ops import serving
from faceapp.ops.demo.welcome import welcome


class Command(BaseCommand):
    help = "Run a made-up school on this computer alone, with a lesson open now."
    requires_system_checks = []

    def handle(self, **options: Any) -> None:
        serving.run_site(welcome)
