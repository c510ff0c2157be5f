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
MAX_JUMP = 0.75
REFIT_JUMP = 0.15
MAX_OVERHANG = 0.1

MIN_SIZE = 70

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
        face, faces = (self._follow(image, hint.region), 1) if hint.region else self._search(image)
        if face is None:
            return Observation(hint.serial), None

        seen = Sighting(face.mesh.region, face.mesh.pose, face.quality.score, _flaw(face))
        if seen.flaw or not hint.rest or answer(seen.pose, hint.rest) is not hint.goal:
            return Observation(hint.serial, seen, faces), None

        nose = None
        if hint.needs_front:
            yaw = seen.pose.yaw - hint.rest.yaw
            nose = depth.nose_height(front, image, face.mesh, yaw) if front else 0.0
            if nose < MIN_DEPTH:
                return Observation(hint.serial, seen, faces, nose), None
        evidence = Evidence(
            self._pipeline.embed(face.crop).tobytes(),
            None if hint.goal in NODS else self._passive.score(image, face.box),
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

    def _follow(self, image: Image, last: Region) -> Face | None:
        """The face that was at `last`. One found anywhere else is somebody else's."""
        face = self._pipeline.track(image, last)
        if face is None:
            regions = [found.region for found in self._pipeline.detect(image)]
            region = min(regions, key=lambda region: _jump(last, region), default=None)
        elif _jump(last, face.mesh.region) > REFIT_JUMP:
            region = face.mesh.region  # The mesh misreads the pose of a face that is off its crop's centre.
        else:
            return face
        return self._pipeline.track(image, region) if region and _jump(last, region) <= MAX_JUMP else None


def _jump(start: Region, end: Region) -> float:
    return math.dist(start[:3], end[:3]) / start.size


def _flaw(face: Face) -> Advice | None:
    height, width = face.image.shape[:2]
    box, size = face.mesh.box, face.mesh.region.size
    if size < MIN_SIZE:
        return Advice.TOO_FAR
    if max(-box.x, -box.y, box.x + box.width - width, box.y + box.height - height) > MAX_OVERHANG * size:
        return Advice.OFF_CENTRE
    return ADVICE.get(face.quality.flaw) if face.quality.flaw else None
