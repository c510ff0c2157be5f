"""Run a scratch demo, and save the README's pictures to docs/images: `python scripts/screenshots.py`.

It needs Chromium on PATH, and the weights. The camera shows a drawing, and the prompt is the server's own.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path

from playwright.sync_api import sync_playwright

from faceapp.ops.ports import free_port

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"

FIGURE = """
<body style="margin: 0; background: #dfe3f2"><svg viewBox="-65 -110 610 813" stroke-linecap="round">
  <path d="M10 710q0-205 230-220q230 15 230 220z" fill="#4649d4"/>
  <path d="M195 420v80q45 45 90 0v-80z" fill="#c48a64"/>
  <ellipse cx="240" cy="280" rx="126" ry="142" fill="#35261f"/>
  <ellipse cx="240" cy="332" rx="122" ry="48" fill="#cf9670"/>
  <path d="M132 300q0-60 30-85q70 25 150-5q36 30 36 90q0 165-108 165t-108-165" fill="#dca47e"/>
  <path d="M170 282q22-12 46-2M264 280q24-10 46 2" fill="none" stroke="#35261f" stroke-width="8"/>
  <path d="M193 311h0M287 311h0" stroke="#35261f" stroke-width="22"/>
  <path d="M222 364q18 13 36 0" fill="none" stroke="#a96c4a" stroke-width="6"/>
  <path d="M203 398q37 8 74 0q-37 36-74 0" fill="#a54d48"/>
</svg></body>
"""


@contextmanager
def demo(folder):
    """Yields the sign-in links of the teacher and of a student."""
    env = os.environ | {"ADSUM_DATA_DIR": str(folder), "ADSUM_PORT": str(free_port())}
    command = [sys.executable, "-m", "faceapp", "demo"]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as site:
        try:
            greeting = "".join(takewhile(lambda line: "Ctrl-C" not in line, site.stdout))
            links = re.findall(r"http\S+/enter/\S+", greeting)
            if not links or "unavailable" in greeting:
                sys.exit(f"The demo did not start with face check-in.\n{greeting}")
            yield links[:2]
        finally:
            site.terminate()


def save(page, name):
    page.screenshot(path=IMAGES / name, animations="disabled")


def live_page(browser, link):
    page = browser.new_page(viewport={"width": 1200, "height": 780}, device_scale_factor=1.5)
    page.goto(link)
    page.get_by_role("link", name="Go to the lesson").first.click()
    page.wait_for_selector("[data-code]")
    save(page, "live-page.png")


def capture_page(browser, link, camera):
    drawing = browser.new_page(viewport={"width": 480, "height": 640})
    drawing.set_content(FIGURE)
    camera.write_bytes(drawing.screenshot(type="jpeg", quality=100))

    page = browser.new_page(viewport={"width": 390, "height": 780}, device_scale_factor=1.5)
    page.goto(link)
    page.get_by_role("link", name="Read and choose").click()
    page.locator("[name=own_device]").check()
    page.get_by_role("button", name="I agree").click()
    page.get_by_role("button", name="Start the camera").click()
    page.wait_for_selector(".arrow")
    save(page, "capture-page.png")
    page.close()


def main():
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        camera = Path(scratch, "camera.mjpeg")
        flags = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
        flags += [f"--use-file-for-fake-video-capture={camera}", "--disable-gpu"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        with demo(Path(scratch, "data")) as (teacher, student):
            live_page(browser, teacher)
            capture_page(browser, student, camera)


if __name__ == "__main__":
    main()
