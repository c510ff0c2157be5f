from django.db import connection


def release_connection() -> None:
    """Call before a wait, so that a rush of sign-ins cannot hold the pool's every connection."""
    if not connection.in_atomic_block:
        connection.close()
