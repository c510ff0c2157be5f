import hashlib
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from io import StringIO

import pytest
from django.core.management import call_command

from faceapp.ops import weights
from faceapp.ops.errors import SetupError
from faceapp.vision import packs
from faceapp.vision.weights import Weight


@pytest.fixture
def published(tmp_path, settings, monkeypatch):
    """The one file of a pack whose publisher is on loopback."""
    file = tmp_path / "tiny.onnx"
    file.write_bytes(b"weights")
    settings.MODELS_DIR = tmp_path / "models"
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        url = f"http://127.0.0.1:{server.server_port}/{file.name}"
        pack = replace(packs.OPEN, weights=(Weight(file.name, hashlib.sha256(b"weights").hexdigest(), url),))
        monkeypatch.setattr(weights, "chosen_pack", lambda: pack)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield file
        server.shutdown()


def test_missing_weights_are_fetched_with_a_progress_bar(published, settings, capsys):
    with pytest.raises(SetupError, match=r"tiny\.onnx, from http"):
        call_command("models", "--no-fetch", stdout=StringIO())
    call_command("models", stdout=(output := StringIO()))
    assert "ok      tiny.onnx" in output.getvalue()
    assert "7/7 bytes" in capsys.readouterr().err
    assert (settings.MODELS_DIR / "tiny.onnx").read_bytes() == b"weights"


def test_a_start_goes_on_without_weights_that_have_the_wrong_hash(published, settings):
    published.write_bytes(b"something else")
    shortage = weights.fetch_or_explain()
    assert "wrong SHA-256" in shortage
    assert "ADSUM_MODELS_DIR" in shortage
    assert not list(settings.MODELS_DIR.iterdir())


def test_an_unknown_pack_is_named(settings):
    settings.PACK = "bison"
    with pytest.raises(SetupError, match="no pack 'bison'"):
        call_command("models")
