import os
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from django.db import connection

from faceapp.ops.embedded import servers
from faceapp.ops.embedded.folder import Folder, claim, visit
from faceapp.ops.errors import SetupError


@pytest.mark.django_db
def test_the_database_has_pgvector():
    with connection.cursor() as cursor:
        cursor.execute("SELECT '[0,3]'::vector <-> '[4,0]'")
        assert cursor.fetchone() == (5,)


def test_the_broker_writes_nothing_to_disk(broker):
    assert broker.config_get("save", "appendonly") == {"save": "", "appendonly": "no"}


def test_the_servers_listen_on_no_port_and_only_their_owner_can_reach_them(db, broker, settings):
    with connection.cursor() as cursor:
        cursor.execute("SHOW listen_addresses")
        assert cursor.fetchone() == ("",)
    assert broker.config_get("port") == {"port": "0"}
    assert settings.DATA_DIR.stat().st_mode & 0o777 == 0o700


def test_text_sorts_and_changes_case_in_any_script(db):
    with connection.cursor() as cursor:
        cursor.execute("SELECT upper(name) FROM unnest(ARRAY['Zoë', 'émile', 'Adam']) name ORDER BY name")
        assert cursor.fetchall() == [("ADAM",), ("ÉMILE",), ("ZOË",)]


def test_a_folder_of_another_postgresql_version_is_left_alone(tmp_path):
    (tmp_path / "postgres").mkdir()
    (tmp_path / "postgres" / "PG_VERSION").write_text("17\n")
    with pytest.raises(SetupError, match="made by PostgreSQL 17"), servers.postgres(Folder(tmp_path, -1)):
        pass
    assert [file.name for file in (tmp_path / "postgres").iterdir()] == ["PG_VERSION"]


def test_a_file_is_refused_as_the_data_folder(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SetupError, match="cannot be used"), claim(tmp_path / "file"):
        pass


def test_a_folder_with_other_things_in_it_keeps_its_permissions(tmp_path):
    (tmp_path / "notes.txt").touch()
    tmp_path.chmod(0o755)
    with claim(tmp_path):
        assert tmp_path.stat().st_mode & 0o777 == 0o755


def test_the_command_that_started_the_servers_waits_for_one_that_shares_them(tmp_path):
    with ThreadPoolExecutor() as threads, visit(tmp_path) as wait_for_the_others:
        with visit(tmp_path):
            stopping = threads.submit(wait_for_the_others)
            assert wait([stopping], timeout=0.05).not_done
        stopping.result(timeout=10)


def test_another_users_school_is_refused(data_folder, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    with pytest.raises(SetupError, match="another user"), claim(data_folder.path):
        pass
