"""Depth from parallax: whether the nose moved against the face, in the pixels, as a solid head's does."""

import cv2
import numpy as np

from faceapp.vision import warping
from faceapp.vision.geometry import Floats, Image
from faceapp.vision.landmarks import Mesh

SIDE = 64
EYE_DISTANCE = 24
EYES = np.array([[20, 17], [44, 17]], np.float32)
ANCHORS = [105, 334, 33, 133, 362, 263, 61, 291, 152, 151]
POINTS = [*ANCHORS, 4]
LINES = EYE_DISTANCE * np.array([[0, 0.6], [0.5, 0], [0.4, 0.45], [0.4, -0.45]])


def front_view(image: Image, mesh: Mesh) -> bytes:
    matrix = warping.similarity(mesh.five_points[:2], EYES)
    points = mesh.points[POINTS, :2] @ matrix[:, :2].T + matrix[:, 2]
    return _grey(image, matrix).tobytes() + points.astype(np.float32).tobytes()


def parallax(front: bytes, image: Image, mesh: Mesh, direction: float) -> float:
    before = np.frombuffer(front, np.uint8, SIDE * SIDE).reshape(SIDE, SIDE)
    points = np.frombuffer(front, np.float32, offset=SIDE * SIDE).reshape(-1, 2)
    source = np.column_stack([mesh.points[ANCHORS, :2], np.ones(len(ANCHORS))])
    matrix = np.linalg.lstsq(source, points[:-1])[0].T.astype(np.float32)
    dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    dis.setFinestScale(0)
    dis.setVariationalRefinementIterations(0)
    flow = cv2.blur(dis.calc(before, _grey(image, matrix), None)[..., 0], (3, 3)) * direction
    places = (
        np.rint([points[-1] - LINES, points[-1] + 0 * LINES, points[-1] + LINES])
        .astype(int)
        .clip(0, SIDE - 1)
    )
    one, tip, other = flow[places[..., 1], places[..., 0]]
    return float((tip - (one + other) / 2).min() / EYE_DISTANCE)


def _grey(image: Image, matrix: Floats) -> Image:
    return np.asarray(cv2.cvtColor(warping.crop(image, matrix, SIDE), cv2.COLOR_BGR2GRAY), np.uint8)
