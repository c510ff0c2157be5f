"""Bringing the database's tables in line with this version of Adsum."""

from collections.abc import Callable

from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from faceapp.ops.errors import SetupError

UPGRADE_LOCK = 0xAD5


def is_current() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def upgrade(before: Callable[[], None] = lambda: None) -> None:
    """Migrate if need be. `before` is called first when there is data that a migration could harm."""
    with connection.cursor() as cursor:
        # Sites that start together on one database take turns. Closing the connection unlocks.
        cursor.execute("SELECT pg_advisory_lock(%s)", [UPGRADE_LOCK])
    try:
        _refuse_unknown_migrations()
        if not is_current():
            _require_pgvector()
            if has_people():
                before()
            call_command("migrate", verbosity=0, interactive=False)
    finally:
        connection.close()


def has_people() -> bool:
    """Asked in SQL, since the tables may be missing or older than the models."""
    if "accounts_user" not in connection.introspection.table_names():
        return False
    with connection.cursor() as cursor:
        cursor.execute("SELECT FROM accounts_user LIMIT 1")
        return bool(cursor.rowcount)


def _refuse_unknown_migrations() -> None:
    loader = MigrationExecutor(connection).loader
    squashed = {key for migration in loader.disk_migrations.values() for key in migration.replaces}
    unknown = loader.applied_migrations.keys() - loader.disk_migrations.keys() - squashed
    if ours := sorted(f"{app}.{name}" for app, name in unknown if app in loader.migrated_apps):
        raise SetupError(
            f"The database was upgraded by another version of Adsum (it has the migration {ours[-1]}). "
            "Install that version, or restore the backup that it made before upgrading."
        )


def _require_pgvector() -> None:
    try:
        with connection.cursor() as cursor:
            cursor.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except DatabaseError as error:
        raise SetupError(
            f"The database needs pgvector ({str(error).splitlines()[0]}). "
            "Install it on the server, and run CREATE EXTENSION vector in this database as a superuser."
        ) from error
