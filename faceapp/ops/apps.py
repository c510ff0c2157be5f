from importlib import import_module

from django.apps import AppConfig


class OpsConfig(AppConfig):
    name = "faceapp.ops"

    def ready(self) -> None:
        # Not imported by the `faceapp` package itself, so that `faceapp.vision` stays free of Celery.
        import_module("faceapp.celery")
