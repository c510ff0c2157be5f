"""An InsightFace pack's detector and recogniser, run by the `insightface` library on our sessions.

Its `FaceAnalysis` would open every model in the folder, the one for age and gender among them.
"""

from pathlib import Path

import numpy as np

from faceapp.vision.detection import Scanner
from faceapp.vision.embedding import Recogniser
from faceapp.vision.geometry import Floats, Image
from faceapp.vision.networks.runtime import Runtime
from faceapp.vision.packs import PackError

# SCRFD gives a face a lower score than YuNet does. This brings the two to one scale.
SCORE_OFFSET = 0.15


def load(runtime: Runtime, detector_file: Path, recogniser_file: Path) -> tuple[Scanner, Recogniser]:
    try:
        from insightface.model_zoo import SCRFD, ArcFaceONNX
    except ImportError as error:
        raise PackError(f"This pack needs the extra `adsum[insightface]`: {error}.") from error
    try:
        # Given no file, the detector keeps one session for every input size.
        detector = SCRFD(session=runtime.session(detector_file))
        recogniser = ArcFaceONNX(str(recogniser_file), runtime.session(recogniser_file))
    except Exception as error:  # onnx, onnxruntime and insightface share no base class for a bad file.
        raise PackError(f"{detector_file.parent} does not hold InsightFace models: {error}") from error
    if not detector.use_kps:
        raise PackError(f"{detector_file} gives no eyes, nose and mouth. Use a detector with key points.")

    def scan(image: Image, min_score: float) -> Floats:
        boxes, points = detector.detect(image, image.shape[1::-1], det_thresh=min_score - SCORE_OFFSET)
        scores = np.minimum(boxes[:, 4:] + SCORE_OFFSET, 1)
        return np.hstack([boxes[:, :2], boxes[:, 2:4] - boxes[:, :2], scores, points.reshape(-1, 10)])

    return scan, lambda crop: recogniser.get_feat(crop)[0]
