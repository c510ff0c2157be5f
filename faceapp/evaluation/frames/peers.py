"""The pipelines that ours is timed against. Neither checks liveness."""

import sys
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from faceapp.vision import packs, weights
from faceapp.vision.networks.runtime import CPU
from faceapp.vision.packs import Pack
from faceapp.vision.pipeline import Pipeline

Step = Callable[[bytes], object]


def opencv(models_dir: Path) -> Step:
    detector = cv2.FaceDetectorYN.create(str(models_dir / weights.YUNET.name), "", (640, 480), 0.6)
    recogniser = cv2.FaceRecognizerSF.create(str(models_dir / weights.SFACE.name), "")

    def step(jpeg: bytes) -> object:
        image = _decode(jpeg)
        detector.setInputSize(image.shape[1::-1])
        _, faces = detector.detect(image)
        return None if faces is None else recogniser.feature(recogniser.alignCrop(image, faces[0]))

    return step


def insightface(pipeline: Pipeline) -> Step | None:
    """None without the library, or without one of its packs in use or in the models folder."""
    pack = pipeline.pack if pipeline.pack.insightface else _pack_in(pipeline.models_dir)
    if pack is None or find_spec("insightface") is None:
        return None
    import onnxruntime
    from insightface.app import FaceAnalysis

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    # FaceAnalysis opens every model in its folder, so it gets a folder with only these two.
    with TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
        for model in (pack.detector, pack.recogniser):
            Path(folder, Path(model).name).symlink_to((pipeline.models_dir / model).resolve())
        analysis = FaceAnalysis(folder, providers=[CPU], sess_options=options)
        analysis.prepare(ctx_id=0, det_size=(640, 640))
        analysis.get(np.zeros((480, 640, 3), np.uint8))  # It opens the detector's file again on first use.
    warnings.filterwarnings("ignore", category=FutureWarning, module="insightface")
    return lambda jpeg: analysis.get(_decode(jpeg), max_num=1)


def _pack_in(models_dir: Path) -> Pack | None:
    for folder in sorted(models_dir.glob("*/")):
        with suppress(packs.PackError):
            # The terms govern recognising people. This result is timed and thrown away.
            return packs.choose(str(folder), models_dir, terms_accepted=True)
    return None


def _decode(jpeg: bytes) -> np.ndarray:
    return np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR))
