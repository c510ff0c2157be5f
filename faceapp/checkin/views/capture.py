from typing import Any

from faceapp.checkin import availability
from faceapp.vision.liveness.observation import FRAME_SIDE, JPEG_QUALITY


def context(socket: str) -> dict[str, Any]:
    """What templates/checkin/capture.html needs."""
    return {
        "socket": socket,
        "side": FRAME_SIDE,
        "quality": str(JPEG_QUALITY / 100),
        "availability": availability.current(),
    }
