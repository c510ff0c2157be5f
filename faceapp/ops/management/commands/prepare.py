from typing import Any

from django.core.management import BaseCommand

from faceapp.ops import startup, weights


class Command(BaseCommand):
    help = "Do what `serve` does before it starts: back up, migrate and fetch the weights."
    requires_system_checks = []

    def handle(self, **options: Any) -> None:
        startup.prepare()
        notes = ["The database is ready.", startup.set_up_invitation(), weights.fetch_or_explain()]
        self.stdout.write("\n\n".join(filter(None, notes)))
