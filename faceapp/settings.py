"""Django's settings. The operator's choices come from `environment`."""

from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext

from faceapp import environment

django_stubs_ext.monkeypatch()

_package = Path(__file__).resolve().parent
# The wheel carries templates/ and static/ inside the package; a checkout has them beside it.
_assets = _package if (_package / "templates").is_dir() else _package.parent
_site = urlsplit(environment.SITE_URL)
_https = _site.scheme == "https"

SITE_URL = environment.SITE_URL
DATA_DIR = environment.DATA_DIR
MODELS_DIR = environment.MODELS_DIR
PACK = environment.PACK
BROKER_URL = environment.BROKER_URL

DEBUG = environment.DEBUG
SECRET_KEY = environment.SECRET_KEY
ALLOWED_HOSTS = [_site.hostname, "localhost", "127.0.0.1"]
CSRF_TRUSTED_ORIGINS = [SITE_URL]

INSTALLED_APPS = [
    "faceapp.ops",
    "faceapp.evaluation",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.postgres",
]

DATABASES = {"default": environment.DATABASE}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
USE_TZ = True
TIME_ZONE = "UTC"
STATIC_URL = "/static/"
