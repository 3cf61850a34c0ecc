"""The cut-out model. Its accuracy is measured by `benchmarks.cutouts`, and one test here downloads it."""

import asyncio
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from huggingface_hub import constants
from PIL import ImageOps
from safetensors.numpy import save

from app.demo.world import SCENES
from app.errors import ServiceError
from app.photos import cutouts
from app.photos.cutouts import COLUMNS, LAYERS_READ, PATCH, PROBE, ROWS, CutoutModel, Dinov2, screen_with
from tests.photos.drawings import encoded, scene

PICTURE = scene(1, (COLUMNS * PATCH, ROWS * PATCH))


def random_weights(width, layers=1):
    square = [f"attention.attention.{part}" for part in ("query", "key", "value")]
    square += ["attention.output.dense", "mlp.fc1", "mlp.fc2"]
    parts = {"embeddings.patch_embeddings.projection": (width, 3, PATCH, PATCH), "layernorm": (width,)}
    shapes = {"embeddings.cls_token": (1, 1, width), "embeddings.position_embeddings": (1, 17, width)}
    for layer in (f"encoder.layer.{index}" for index in range(layers)):
        parts |= {f"{layer}.{name}": (width, width) for name in square}
        parts |= {f"{layer}.norm{number}": (width,) for number in (1, 2)}
        shapes |= {f"{layer}.layer_scale{number}.lambda1": (width,) for number in (1, 2)}
    shapes |= {f"{name}.weight": shape for name, shape in parts.items()}
    shapes |= {f"{name}.bias": (width,) for name in parts}
    dice = np.random.default_rng(0)
    return {name: dice.standard_normal(shape, dtype=np.float32) / 5 for name, shape in shapes.items()}


@pytest.mark.parametrize("knows_positions", [False, True])
def test_only_position_embeddings_tell_swapped_halves_apart(knows_positions):
    weights = random_weights(128)
    weights["embeddings.position_embeddings"] *= knows_positions
    model = Dinov2(weights)
    swapped = PICTURE.copy()
    swapped.paste(PICTURE.crop((0, 0, 9 * PATCH, PICTURE.height)), (9 * PATCH, 0))
    swapped.paste(PICTURE.crop((9 * PATCH, 0, *PICTURE.size)), (0, 0))

    assert np.allclose(model.embed(PICTURE), model.embed(swapped), atol=1e-5) != knows_positions
    assert not np.allclose(model.embed(PICTURE), model.embed(ImageOps.mirror(PICTURE)), atol=1e-5)


@pytest.mark.parametrize("side", [1, -1])
def test_the_shipped_probe_splits_embeddings_at_its_bar(side):
    *weights, bar = np.load(PROBE)

    class Network:
        def embed(self, image):
            return (bar + side * 0.01) * np.array(weights) / np.dot(weights, weights)

    assert bool(screen_with(Network())(PICTURE)) == (side > 0)


class Hub(BaseHTTPRequestHandler):
    """Serves one file as huggingface.co does."""

    def do_HEAD(self):
        self.send_response(self.server.status)
        self.send_header("X-Repo-Commit", self.path.split("/")[-2])
        self.send_header("ETag", hashlib.sha256(self.server.file).hexdigest())
        self.send_header("Content-Length", str(len(self.server.file)))
        self.end_headers()

    def do_GET(self):
        self.server.downloads += 1
        self.do_HEAD()
        self.server.flowing.wait()
        self.wfile.write(self.server.file)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """It holds a small network, which a probe of zeros passes every picture with."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.file, server.status, server.downloads = save(random_weights(64, LAYERS_READ)), 200, 0
        server.flowing = threading.Event()
        server.flowing.set()
        address = f"http://127.0.0.1:{server.server_port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(cutouts, "PROBE", tmp_path / "probe.npy")
        np.save(cutouts.PROBE, np.zeros(64 * 4 * LAYERS_READ + 1))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.flowing.set()
        server.shutdown()


async def check(model, say=lambda text: None, seconds=60):
    return await model.check({"photo": encoded(PICTURE)}, say, seconds)


async def test_it_is_fetched_once_and_says_so(hub):
    model, said = CutoutModel(), []
    hub.flowing.clear()

    def hear(text):
        said.append(text)
        hub.flowing.set()

    assert await asyncio.gather(check(model, hear), check(model)) == [{"photo": None}] * 2
    assert await check(CutoutModel(), said.append) == {"photo": None}

    assert said == ["Fetching the cut-out model (88 MB, this once): 0%."]
    assert hub.downloads == 1


async def test_a_download_outlasts_the_search_that_stops_waiting_for_it(hub):
    model = CutoutModel()
    hub.flowing.clear()

    with pytest.raises(ServiceError, match="has not finished downloading"):
        await check(model, seconds=0)
    hub.flowing.set()

    assert await check(model) == {"photo": None}
    assert hub.downloads == 1


async def test_a_failed_fetch_is_tried_again_but_not_at_once(hub):
    waiting, due, hub.status = CutoutModel(), CutoutModel(retry_seconds=0), 403
    for model in (waiting, due):
        with pytest.raises(ServiceError, match="could not be fetched"):
            await check(model)
    hub.status = 200

    with pytest.raises(ServiceError, match="could not be fetched"):
        await check(waiting)
    assert await check(due) == {"photo": None}


async def test_a_damaged_file_is_named(hub, tmp_path):
    hub.file = b"<html>Sign in to the guest network.</html>"

    with pytest.raises(ServiceError, match="damaged") as caught:
        await check(CutoutModel())

    assert str(tmp_path / "hub/models--facebook--dinov2-small") in caught.value.message


@pytest.mark.huggingface
async def test_the_real_model_vetoes_the_demos_composites_and_passes_one_backdrop():
    pasted = {drawn.kind: drawn.picture() for drawn in SCENES if drawn.kind != "real"}

    vetoes = await CutoutModel().check(pasted | {"backdrop": encoded(PICTURE)}, print, 280)

    assert {kind for kind, veto in vetoes.items() if veto} == {"side by side", "cut-out"}
