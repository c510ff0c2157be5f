import psycopg
from django.db import connection

from faceapp.ops.errors import SetupError


def database_error() -> str | None:
    """Why the database does not answer, if it does not. It goes round the pool, which would wait."""
    try:
        psycopg.connect(**connection.get_connection_params()).close()
    except psycopg.OperationalError as error:
        return str(error).splitlines()[0]
    return None


def require_database() -> None:
    if error := database_error():
        raise SetupError(f"The database does not answer ({error}). `adsum doctor` says more.")
