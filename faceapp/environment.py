"""What the operator chose, read from the ADSUM_* variables."""

import hashlib
import os
import re
import secrets
from pathlib import Path

import environ
import platformdirs

env = environ.Env()


def text(name: str, default: object = "") -> str:
    """An empty variable counts as unset: that is how Compose passes on one that has no value."""
    return os.environ.get(f"ADSUM_{name}") or str(default)


def folder(name: str, default: Path) -> Path:
    return Path(text(name, default)).expanduser().resolve()


def socket_root(data_dir: Path) -> Path:
    """The data folder, or a link to it where its own path is too long or too odd for a socket's address."""
    if re.fullmatch(r"[\w./-]{1,70}", str(data_dir), re.ASCII):
        return data_dir
    return Path("/tmp", f"adsum-{os.geteuid()}-{hashlib.sha256(bytes(data_dir)).hexdigest()[:16]}")


HOST = text("HOST", "127.0.0.1")
PORT = int(text("PORT", 8000))
SITE_URL = text("SITE_URL", f"http://localhost:{PORT}").rstrip("/")
DEBUG: bool = env.parse_value(text("DEBUG"), bool)
DATA_DIR = folder("DATA_DIR", platformdirs.user_data_path("adsum"))
MODELS_DIR = folder("MODELS_DIR", platformdirs.user_cache_path("adsum") / "models")
PACK = text("PACK", "open")
EMAIL = env.email_url_config(text("EMAIL_URL")) if text("EMAIL_URL") else None
EMAIL_FROM = text("EMAIL_FROM")

_sockets = socket_root(DATA_DIR)
EMBEDDED_DATABASE = not text("DATABASE_URL")
EMBEDDED_BROKER = not text("BROKER_URL")
DATABASE = env.db_url_config(text("DATABASE_URL", "postgres://adsum@localhost:5432/adsum"))
if EMBEDDED_DATABASE:
    DATABASE["HOST"] = f"{_sockets}/postgres"
BROKER_URL = text("BROKER_URL", f"unix://{_sockets}/valkey/socket")
CELERY_BROKER_URL = re.sub(r"^unix://", "redis+socket://", BROKER_URL)

# A new key is kept by the first command that takes the data folder, so that reading settings writes nothing.
SECRET_KEY_FILE = DATA_DIR / "secret-key"
SECRET_KEY = text("SECRET_KEY") or (
    SECRET_KEY_FILE.read_text() if os.access(SECRET_KEY_FILE, os.R_OK) else secrets.token_urlsafe(48)
)
