from typing import Any

from django.core.management import BaseCommand

from faceapp import environment
from faceapp.ops import roles, stack


class Command(BaseCommand):
    help = "Run the web server alone, after `adsum prepare`."
    requires_system_checks = []

    def handle(self, **options: Any) -> None:
        stack.require_free_port(environment.HOST, environment.PORT)
        roles.web()
