import pytest
from django.core.management import CommandError

from faceapp.evaluation.frames import command


def test_frames_and_whole_check_ins_are_timed_beside_the_peers(shared_data, models_dir):
    figures = command.run({"folder": shared_data / "liveness/turns", "pictures": 2})
    assert all(figures[key] > 0 for key in ("baseline_ms", "insightface_ms", "full_ms", "stream_ms"))
    assert figures["check_ins"]["passed"] == figures["check_ins"]["tried"] == 1


def test_other_pictures_give_no_stream_figure(shared_data, models_dir):
    figures = command.run({"folder": shared_data / "liveness/stills", "pictures": 1})
    assert (figures["pictures"], figures["stream_ms"]) == (1, None)


def test_a_folder_without_a_readable_picture_is_refused(tmp_path):
    (tmp_path / "broken.jpg").write_text("no picture")
    with pytest.raises(CommandError, match="no pictures"):
        command.run({"folder": tmp_path, "pictures": 5})
