"""A worker's step: one frame and a hint become one observation. It remembers nothing between frames."""

import math

from faceapp.vision import pictures
from faceapp.vision.geometry import Image, Region
from faceapp.vision.liveness import depth
from faceapp.vision.liveness.attempt import MIN_DEPTH
from faceapp.vision.liveness.observation import Evidence, Hint, Observation, Sighting
from faceapp.vision.liveness.outcome import Advice
from faceapp.vision.liveness.prompts import NODS, Prompt, answer
from faceapp.vision.pipeline import Face, Pipeline
from faceapp.vision.quality import Flaw

# Shares of the face's size.
RIVAL_SIZE = 0.75
MAX_JUMP = 0.9
TRACKED_JUMP = 0.09
MAX_OVERHANG = 0.1

TRACKED_SWING = 15  # Degrees.
MIN_SIZE = 70  # Pixels.

ADVICE = {
    Flaw.SMALL: Advice.TOO_FAR,
    Flaw.DARK: Advice.DARK,
    Flaw.BRIGHT: Advice.BRIGHT,
    Flaw.BLURRED: Advice.BLURRED,
    Flaw.UNCLEAR: Advice.NO_FACE,
}


class Observer:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._passive = pipeline.passive

    def observe(
        self, jpeg: bytes, hint: Hint, front: bytes | None = None
    ) -> tuple[Observation, bytes | None]:
        """What the frame shows, and the front view when this frame is it.

        Pass that view back as `front` whenever `hint.needs_front`. It holds pixels: let it expire.
        Raises `PictureError` for bytes that are no usable frame.
        """
        image = pictures.decode_frame(jpeg)
        face, faces = (self._follow(image, hint.last), 1) if hint.last else self._search(image)
        if face is None:
            return Observation(hint.serial), None

        seen = Sighting(face.mesh.region, face.mesh.pose, face.quality.score, _flaw(face))
        if seen.flaw or not hint.rest or answer(seen.pose, hint.rest) is not hint.goal:
            return Observation(hint.serial, seen, faces), None

        nose = None
        if hint.needs_front:
            nose = depth.nose_height(front, image, face.mesh, hint.rest) if front else 0.0
            if nose < MIN_DEPTH:
                return Observation(hint.serial, seen, faces, nose), None
        evidence = Evidence(
            self._pipeline.embed(face.crop).tobytes(),
            None if hint.goal in NODS else self._passive.score(image, face.mesh.box),
        )
        new_front = depth.front_view(image, face.mesh) if hint.goal is Prompt.CENTRE else None
        return Observation(hint.serial, seen, faces, nose, evidence), new_front

    def _search(self, image: Image) -> tuple[Face | None, int]:
        """The largest face, and how many are nearly as large. Smaller ones are passers-by."""
        found = self._pipeline.detect(image)
        if not found:
            return None, 0
        near = sum(other.region.size >= RIVAL_SIZE * found[0].region.size for other in found)
        return self._pipeline.face(image, found[0]), near

    def _follow(self, image: Image, last: Sighting) -> Face | None:
        """The face that was at `last`. One found anywhere else is somebody else's."""
        face = self._pipeline.track(image, last.region)
        # After a quick move the mesh settles on the wrong place and is still sure of itself.
        if face and _jump(last, face.mesh.region) <= TRACKED_JUMP and _swing(last, face) <= TRACKED_SWING:
            return face
        near = [found for found in self._pipeline.detect(image) if _jump(last, found.region) <= MAX_JUMP]
        nearest = min(near, key=lambda found: _jump(last, found.region), default=None)
        return self._pipeline.face(image, nearest) if nearest else None


def _jump(last: Sighting, region: Region) -> float:
    return math.dist(last.region[:3], region[:3]) / last.region.size


def _swing(last: Sighting, face: Face) -> float:
    return math.hypot(face.mesh.pose.yaw - last.pose.yaw, face.mesh.pose.pitch - last.pose.pitch)


def _flaw(face: Face) -> Advice | None:
    height, width = face.image.shape[:2]
    box, size = face.mesh.box, face.mesh.region.size
    if size < MIN_SIZE:
        return Advice.TOO_FAR
    if max(-box.x, -box.y, box.x + box.width - width, box.y + box.height - height) > MAX_OVERHANG * size:
        return Advice.OFF_CENTRE
    return ADVICE.get(face.quality.flaw) if face.quality.flaw else None
