// The camera, as a source of small JPEG frames.

export class CameraError extends Error {}

const CAUSES = {
  NotAllowedError: "refused",
  SecurityError: "refused",
  NotFoundError: "missing",
  OverconstrainedError: "missing",
};

export class Camera {
  #canvas = document.createElement("canvas");
  #video;
  #stream;

  // Rejects with a CameraError, whose message names the cause.
  static async open(video, onLost) {
    if (!window.isSecureContext) throw new CameraError("insecure");
    if (!navigator.mediaDevices?.getUserMedia) throw new CameraError("missing");
    if (scramblesPictures()) throw new CameraError("scrambled");
    const camera = new Camera();
    try {
      camera.#stream = await navigator.mediaDevices.getUserMedia({
        video: { facingMode: "user", width: { ideal: 640 }, height: { ideal: 480 } },
      });
      camera.#stream.getVideoTracks()[0].addEventListener("ended", onLost);
      camera.#video = video;
      video.srcObject = camera.#stream;
      await video.play();
    } catch (error) {
      camera.stop();
      throw new CameraError(CAUSES[error.name] ?? "busy");
    }
    return camera;
  }

  // The picture as the camera sees it: only the preview is mirrored.
  frame(longerSide, quality) {
    const { videoWidth, videoHeight } = this.#video;
    const scale = Math.min(1, longerSide / Math.max(videoWidth, videoHeight));
    this.#canvas.width = Math.round(videoWidth * scale);
    this.#canvas.height = Math.round(videoHeight * scale);
    const context = this.#canvas.getContext("2d");
    context.imageSmoothingQuality = "high";
    context.drawImage(this.#video, 0, 0, this.#canvas.width, this.#canvas.height);
    return new Promise((resolve) => this.#canvas.toBlob(resolve, "image/jpeg", quality));
  }

  stop() {
    this.#stream?.getTracks().forEach((track) => track.stop());
    if (this.#video && this.#video.srcObject === this.#stream) this.#video.srcObject = null;
    this.#canvas.width = 0;
  }
}

// Some privacy modes answer every read of a canvas with noise. Slight noise does no harm.
function scramblesPictures() {
  const context = document.createElement("canvas").getContext("2d");
  context.fillStyle = "rgb(128 128 128)";
  context.fillRect(0, 0, 8, 8);
  return context.getImageData(0, 0, 8, 8).data.some((value, at) => at % 4 < 3 && Math.abs(value - 128) > 16);
}
