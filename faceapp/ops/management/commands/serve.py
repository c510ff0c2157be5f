from typing import Any

from django.conf import settings
from django.core.management import BaseCommand

from faceapp.ops import serving, startup


class Command(BaseCommand):
    help = "Run a school: its servers, the site, the face workers and the scheduler."
    requires_system_checks = []

    def handle(self, **options: Any) -> None:
        serving.run_site(_welcome)


def _welcome() -> str:
    greeting = f"Adsum is running at {settings.SITE_URL}, with its data in {settings.DATA_DIR}"
    return "\n\n".join(filter(None, [greeting, startup.set_up_invitation()]))
