import io
import os
import shutil

import cv2
import numpy as np
import PIL.Image
import pytest
from django.core.management import CommandError

from faceapp.evaluation import workers as pool
from faceapp.vision.pictures import read_photo
from tests.support.portraits import file_of, picture

ASTRONAUT, ADMIRAL, COFFEE = picture("astronaut"), picture("admiral")[:512], picture("coffee")


def save(path, image):
    path.parent.mkdir(parents=True, exist_ok=True)
    PIL.Image.fromarray(image[..., ::-1]).save(path)
    return path


def film(path, frames):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 8, frames[0].shape[1::-1])
    for frame in frames:
        writer.write(frame)
    writer.release()
    return path


def names(line):
    return [face["name"] for face in line["faces"]]


@pytest.fixture
def gallery(tmp_path):
    save(tmp_path / "gallery/Éileen/1.JPG", ASTRONAUT)
    save(tmp_path / "gallery/Grace [navy]/1.png", ADMIRAL)
    return tmp_path / "gallery"


def test_a_messy_folder_gets_one_line_a_picture(adsum_json, gallery, tmp_path):
    folder = tmp_path / "fotos"
    save(folder / "a/été.HEIC", ASTRONAUT[:, ::-1])
    save(folder / "b2.webp", ADMIRAL)
    save(folder / "b10.png", COFFEE)
    shutil.copy(file_of("six friends"), folder / os.fsdecode(b"c\xff.jpg"))
    for name in ("broken.jpg", "notes.txt", "._b2.webp", ".DS_Store"):
        (folder / name).write_text("not a picture")
    (folder / "a/loop").symlink_to(folder)

    lines = adsum_json("faces", "identify", gallery, folder)

    assert [names(line) for line in lines] == [["Éileen"], ["Grace [navy]"], [], [], [None] * 6]
    assert lines[0]["faces"][0]["box"] == pytest.approx([240, 65, 92, 112], abs=12)
    assert lines[3]["path"] == str(folder / "broken.jpg")
    assert "not a picture" in lines[3]["error"]


def test_one_name_is_not_given_to_two_faces_in_a_photo(adsum_json, gallery, tmp_path):
    photo = save(tmp_path / "twins.jpg", np.hstack([ASTRONAUT, ASTRONAUT, ADMIRAL]))
    (line,) = adsum_json("faces", "identify", gallery, photo)
    assert [face["outcome"] for face in line["faces"]] == ["named", "unsure", "unsure"]


def test_a_name_that_the_terminal_cannot_show_stops_nothing(adsum, gallery, monkeypatch):
    monkeypatch.setattr("sys.stdout", terminal := io.TextIOWrapper(io.BytesIO(), "ascii"))
    adsum("faces", "identify", gallery, file_of("astronaut"))
    assert b"astronaut.png: ?ileen" in terminal.buffer.getvalue()


def test_unusable_enrolment_photos_are_named_and_the_rest_goes_on(adsum, gallery):
    save(gallery / "Éileen/2.jpg", ASTRONAUT[:, ::-1])
    save(gallery / "Éileen/0-wrong.jpg", ADMIRAL)
    save(gallery / "Éileen/cup.jpg", COFFEE)
    (gallery / "Éileen/empty.jpg").touch()
    (gallery / "Bo").mkdir()

    out, err = adsum("faces", "identify", gallery, file_of("astronaut"), file_of("admiral"))

    assert "astronaut.png: Éileen" in out
    assert "grace_hopper.jpg: Grace [navy]" in out
    for cause in (
        "0-wrong.jpg: This looks like somebody else",
        "cup.jpg: No face",
        "Bo is left out: their folder has no pictures",
        "empty.jpg: The file is not",
    ):
        assert cause in err


def test_a_person_is_picked_out_of_an_enrolment_photo_with_a_friend(adsum, gallery):
    save(gallery / "Éileen/2.jpg", ASTRONAUT[:, ::-1])
    save(gallery / "Éileen/3.jpg", np.hstack([ADMIRAL, ASTRONAUT]))
    assert "left out" not in adsum("faces", "identify", gallery, file_of("astronaut")).err


def test_a_folder_that_is_half_somebody_else_enrols_nobody(adsum, gallery):
    save(gallery / "Éileen/0-wrong.jpg", ADMIRAL)
    out, err = adsum("faces", "identify", gallery, file_of("admiral"))
    assert "Éileen is not enrolled" in err
    assert "Grace [navy]" in out


def test_annotated_copies_keep_their_folders_and_are_not_searched_again(adsum_json, gallery, tmp_path):
    save(tmp_path / "in/a/1.png", ASTRONAUT)
    save(tmp_path / "in/b/1.png", ADMIRAL)
    for _ in range(2):
        lines = adsum_json("faces", "identify", gallery, tmp_path / "in", "--annotate", tmp_path / "in/out")
    assert len(lines) == 2
    x, y, *_ = lines[0]["faces"][0]["box"]
    assert read_photo(tmp_path / "in/out/a/1.png")[y, x].tolist() == [0x3D, 0x80, 0x15]


def test_photos_with_one_name_each_get_a_copy(adsum, gallery, tmp_path):
    photos = [save(tmp_path / folder / "1.jpg", COFFEE) for folder in "ab"]
    adsum("faces", "identify", gallery, *photos, "--annotate", tmp_path / "out")
    assert sorted(copy.name for copy in (tmp_path / "out").iterdir()) == ["1.jpg", "1~2.jpg"]


def test_annotating_never_overwrites_an_original(adsum, gallery, tmp_path):
    photo = save(tmp_path / "in/1.png", ASTRONAUT)
    with pytest.raises(CommandError, match="overwrite"):
        adsum("faces", "identify", gallery, photo, "--annotate", photo.parent)
    assert np.array_equal(read_photo(photo), ASTRONAUT)


def test_a_video_names_the_live_and_withholds_a_print(adsum_json, shared_data, tmp_path):
    live, printed = (
        next(path for path in sorted((shared_data / "liveness/sequences" / kind).iterdir()))
        for kind in ("live", "print")
    )
    shots = {
        folder: [read_photo(file) for file in sorted(folder.iterdir())[:5]] for folder in (live, printed)
    }
    for folder, frames in shots.items():
        save(tmp_path / f"gallery/someone/{folder.parent.name}.jpg", frames[0])
    video = film(tmp_path / "door.avi", shots[live][1:] + shots[printed])

    lines = adsum_json("faces", "identify", tmp_path / "gallery", video, "--annotate", tmp_path / "out")

    assert [(face["name"], face["live"]) for face in lines[3]["faces"]] == [("someone", True)]
    assert [(face["name"], face["live"]) for face in lines[-1]["faces"]] == [(None, False)]
    assert cv2.VideoCapture(str(tmp_path / "out/door.avi.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) == 9


def test_inspect_gives_pose_quality_and_liveness(adsum_json):
    (line,) = adsum_json("faces", "inspect", file_of("admiral"))
    (face,) = line["faces"]
    assert max(abs(face[angle]) for angle in ("yaw", "pitch", "roll")) < 15
    assert face["quality"] > 0.8
    assert face["live"] is (face["live_score"] >= 0.5)


def test_inspect_follows_a_head_through_an_animation(adsum_json, shared_data):
    lines = adsum_json("faces", "inspect", shared_data / "liveness/clips/turning.gif")
    yaws = [face["yaw"] for line in lines for face in line["faces"]]
    assert min(yaws) < -15 < 15 < max(yaws)


def test_many_files_are_shared_among_processes_with_the_same_result(adsum_json, gallery, monkeypatch):
    alone = adsum_json("faces", "inspect", gallery)
    monkeypatch.setattr(pool, "PHOTOS_PER_PROCESS", 1)
    assert adsum_json("faces", "inspect", gallery) == alone


@pytest.mark.parametrize("method", ["embedding", "mace-lbp"])
def test_verify_tells_the_person_from_another(adsum_json, gallery, tmp_path, method):
    again = save(tmp_path / "again.jpg", (ASTRONAUT[10:, 20:] * 0.8).astype(np.uint8))
    for reference, match in ((gallery / "Éileen", True), (file_of("admiral"), False)):
        assert adsum_json("faces", "verify", reference, again, "--method", method)[0]["match"] is match


def test_an_insightface_pack_works_once_its_terms_are_accepted(adsum_json, gallery, tmp_path):
    photo = save(tmp_path / "both.jpg", np.hstack([ADMIRAL, ASTRONAUT])[:, ::-1])
    command = "faces", "identify", gallery, photo, "--pack", "insightface-small"
    with pytest.raises(CommandError, match="non-commercial"):
        adsum_json(*command)
    assert names(adsum_json(*command, "--accept-insightface-terms")[0]) == ["Grace [navy]", "Éileen"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["identify", "nowhere", "gallery"], "nowhere is not a folder"),
        (["identify", "gallery/Éileen", "gallery"], "one sub-folder of photos for each person"),
        (["identify", "gallery", "nowhere"], "nowhere does not exist"),
        (["identify", "gallery", "broken.mp4"], "No picture could be read"),
        (["identify", "gallery", "gallery", "--annotate", "broken.mp4"], "Not a directory"),
        (["inspect", "empty"], "no pictures in empty"),
        (["verify", "gallery/Éileen", file_of("coffee")], "coffee.png: No face"),
        (["verify", file_of("coffee"), file_of("admiral")], "no photo that can serve"),
    ],
)
def test_bad_input_gets_its_cause(adsum, gallery, monkeypatch, arguments, cause):
    monkeypatch.chdir(gallery.parent)
    (gallery.parent / "empty").mkdir()
    (gallery.parent / "broken.mp4").write_text("not a video")
    with pytest.raises(CommandError, match=cause):
        adsum("faces", *arguments)
