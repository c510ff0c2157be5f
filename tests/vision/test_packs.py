import subprocess
import sys

import onnx
import pytest

from faceapp.vision import packs
from faceapp.vision.packs import PackError
from faceapp.vision.pipeline import Pipeline


def folder_with(folder, **files):
    folder.mkdir()
    for name, content in files.items():
        (folder / f"{name}.onnx").write_text(content)
    return str(folder)


def test_an_insightface_pack_needs_its_terms_accepted(tmp_path):
    with pytest.raises(PackError, match="non-commercial"):
        packs.choose("buffalo_l", tmp_path)
    assert packs.choose("buffalo_l", tmp_path, terms_accepted=True).insightface


def test_an_unknown_pack_gets_the_choices(tmp_path):
    with pytest.raises(PackError, match="open, buffalo_sc"):
        packs.choose("bison", tmp_path)


def test_the_model_id_follows_the_recogniser_and_not_the_folder(tmp_path):
    first, moved, other = (
        packs.choose(folder_with(tmp_path / name, det_10g="d", net=net), tmp_path, terms_accepted=True)
        for name, net in [("first", "a"), ("moved", "a"), ("other", "b")]
    )
    assert first.model_id == moved.model_id != other.model_id


def test_a_folder_with_a_known_recogniser_gets_its_thresholds(models_dir):
    folder, named = (
        packs.choose(n, models_dir, terms_accepted=True) for n in ("insightface-small", "buffalo_s")
    )
    assert (folder.model_id, folder.thresholds) == (named.model_id, named.thresholds)


def test_the_model_for_age_and_gender_is_never_chosen(tmp_path):
    with pytest.raises(PackError, match="holds 1 and 0"):
        packs.choose(
            folder_with(tmp_path / "pack", det_10g="d", genderage="g"), tmp_path, terms_accepted=True
        )


def test_a_folder_of_broken_models_is_refused_with_the_cause(tmp_path, models_dir):
    pack = packs.choose(folder_with(tmp_path / "pack", det_10g="d", net="n"), models_dir, terms_accepted=True)
    with pytest.raises(PackError, match="does not hold InsightFace models"):
        Pipeline(pack, models_dir)


def test_a_detector_without_key_points_is_refused_at_the_start(tmp_path, models_dir):
    small = packs.choose("insightface-small", models_dir, terms_accepted=True)
    detector = onnx.load(small.detector)
    del detector.graph.output[6:]
    onnx.save(detector, tmp_path / "scrfd.onnx")
    (tmp_path / "net.onnx").symlink_to(small.recogniser)
    with pytest.raises(PackError, match="key points"):
        Pipeline(packs.choose(str(tmp_path), models_dir, terms_accepted=True), models_dir)


def test_what_web_processes_import_loads_no_inference_library():
    script = "import sys; from faceapp.vision import identification, packs, pose; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"cv2", "onnxruntime", "openvino", "sklearn"} & set(loaded.split())
