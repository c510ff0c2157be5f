import json
import shutil

import pytest
from django.core.management import CommandError, call_command


def evaluate(capsys, folder):
    call_command("evaluate", "liveness", str(folder), "--attempts=2", "--jobs=1", "--json")
    return capsys.readouterr().out


@pytest.fixture
def two_people(shared_data, tmp_path):
    for name in ("turns/11", "turns/13", "sequences/print/0005_00_00_01", "sequences/live/0005_00_00_01"):
        shutil.copytree(shared_data / "liveness" / name, tmp_path / name, copy_function=shutil.copyfile)
    return tmp_path


def test_the_report_has_every_case(two_people, models_dir, capsys):
    report = json.loads(evaluate(capsys, two_people))
    assert (report["live"]["tried"], report["live"]["passed"]) == (2, 2)
    assert report["live"]["median_seconds"] > 3
    assert list(report["attacks"]) == ["still", "flat", "swap", "impostor", "recording", "slideshow"]
    assert report["attacks"]["impostor"] == {"tried": 2, "passed": 0, "ended_by": {"not_matched": 2}}
    assert [report["passive"][key] for key in ("apcer", "bpcer", "hter")] == [0, 0, 0]


def test_a_folder_without_people_is_refused(tmp_path, capsys):
    with pytest.raises(CommandError, match="two or more people"):
        evaluate(capsys, tmp_path)


def test_a_missing_pose_is_named(tmp_path, capsys):
    for person in "ab":
        (tmp_path / "turns" / person / "2").mkdir(parents=True)
    with pytest.raises(CommandError, match=r"a/2/tilt-30_pan-45\.jpg is missing"):
        evaluate(capsys, tmp_path)
