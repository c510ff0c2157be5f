from typing import Any

from django.core.management import BaseCommand

from faceapp.ops import startup


class Command(BaseCommand):
    help = "Run a school: its servers, the site, the face workers and the scheduler."
    requires_system_checks = []

    def handle(self, **options: Any) -> None:
        startup.run_site(startup.welcome_to_school)
