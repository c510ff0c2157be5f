import pytest
from django.db import connection


@pytest.mark.django_db
def test_the_database_has_pgvector():
    with connection.cursor() as cursor:
        cursor.execute("CREATE EXTENSION IF NOT EXISTS vector; SELECT 1")
        cursor.execute("SELECT '[0,3]'::vector <-> '[4,0]'")
        assert cursor.fetchone() == (5,)


def test_the_broker_writes_nothing_to_disk(broker):
    assert broker.config_get("save", "appendonly") == {"save": "", "appendonly": "no"}
