"""What the operator chose, read from the ADSUM_* variables."""

from pathlib import Path

import environ
import platformdirs

env = environ.Env()
env.prefix = "ADSUM_"

HOST: str = env.str("HOST", default="127.0.0.1")
PORT: int = env.int("PORT", default=8000)
SITE_URL: str = env.str("SITE_URL", default=f"http://localhost:{PORT}").rstrip("/")
DEBUG: bool = env.bool("DEBUG", default=False)
DATA_DIR = Path(env.str("DATA_DIR", default=platformdirs.user_data_dir("adsum")))
MODELS_DIR = Path(env.str("MODELS_DIR", default=str(platformdirs.user_cache_path("adsum") / "models")))
PACK: str = env.str("PACK", default="open")
DATABASE = env.db_url("DATABASE_URL", default="postgres:///adsum")
BROKER_URL: str = env.str("BROKER_URL", default="redis://localhost")
SECRET_KEY: str = env.str("SECRET_KEY", default="")
EMAIL = env.email_url("EMAIL_URL") if env.str("EMAIL_URL", default="") else None
EMAIL_FROM: str = env.str("EMAIL_FROM", default="")
