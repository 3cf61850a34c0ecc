"""The cut-out model: a local classifier for composites, those with no seam included.

It is a linear probe on the DINOv2 vision transformer, whose weights are fetched once into the Hugging Face
cache. It is run in NumPy. Its publisher offers it for PyTorch alone, which is many times Sameframe's size.
"""

import asyncio
import io
import logging
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import structlog
from numpy.typing import NDArray
from PIL import Image

from app.errors import BadSettings, ServiceError
from app.photos.prepare import decode

log = structlog.get_logger()

Screen = Callable[[Image.Image], str | None]
"""Says why a picture looks pasted together, or None."""

PROBE = Path(__file__).with_name("cutouts.npy")
"""A weight for each number of the embedding, then the bar. `python -m benchmarks.cutouts` fits them."""

REPOSITORY = "facebook/dinov2-small"
_REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
MEGABYTES = 88
REMEDY = (
    "Check that this machine can reach huggingface.co and the hosts under hf.co, and has room in its cache. "
    "To do without the model, set SAMEFRAME_SCREEN_CUTOUTS=false."
)

STALLED_SECONDS = 60.0
_PERCENT_A_REPORT = 20
_POLL_SECONDS = 0.05

Floats = NDArray[np.float32]

PATCH = 14
COLUMNS, ROWS = 18, 12
LAYERS_READ = 6

_HEAD_WIDTH = 64
_MEAN = np.array([0.485, 0.456, 0.406], dtype=np.float32)
_SPREAD = np.array([0.229, 0.224, 0.225], dtype=np.float32)


class Dinov2:
    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self._weights = weights
        self._layers = sum(name.endswith(".norm1.weight") for name in weights)
        positions = weights["embeddings.position_embeddings"][0]
        self._summary_token = weights["embeddings.cls_token"][0] + positions[:1]
        # The positions were learnt on a square grid, and are stretched to ours.
        side = round((len(positions) - 1) ** 0.5)
        planes = (Image.fromarray(plane.reshape(side, side).copy()) for plane in positions[1:].T)
        stretched = (plane.resize((COLUMNS, ROWS), Image.Resampling.BICUBIC) for plane in planes)
        self._positions = np.stack([np.asarray(plane).ravel() for plane in stretched], axis=1)

    def embed(self, image: Image.Image) -> Floats:
        """A summary of each of the last layers, joined. The picture is squeezed to fit, never cropped."""
        resized = np.asarray(image.resize((COLUMNS * PATCH, ROWS * PATCH)), dtype=np.float32)
        levels = ((resized / 255 - _MEAN) / _SPREAD).astype(np.float32, copy=False)
        grid = levels.reshape(ROWS, PATCH, COLUMNS, PATCH, 3)
        patches = grid.transpose(0, 2, 4, 1, 3).reshape(ROWS * COLUMNS, -1)
        tokens = self._linear("embeddings.patch_embeddings.projection", patches) + self._positions
        tokens = np.vstack([self._summary_token, tokens])
        summaries = []
        for index in range(self._layers):
            layer = f"encoder.layer.{index}"
            tokens += self._attention(layer, tokens) * self._weights[f"{layer}.layer_scale1.lambda1"]
            tokens += self._feed_forward(layer, tokens) * self._weights[f"{layer}.layer_scale2.lambda1"]
            if index >= self._layers - LAYERS_READ:
                summaries.append(_summary(self._norm("layernorm", tokens)))
        return np.concatenate(summaries)

    def _attention(self, layer: str, tokens: Floats) -> Floats:
        normed, by_head = self._norm(f"{layer}.norm1", tokens), (len(tokens), -1, _HEAD_WIDTH)
        queries, keys, values = (
            self._linear(f"{layer}.attention.attention.{part}", normed).reshape(by_head).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = queries @ keys.swapaxes(1, 2) / _HEAD_WIDTH**0.5
        shares = np.exp(scores - scores.max(axis=2, keepdims=True))
        mixed = shares @ values / shares.sum(axis=2, keepdims=True)
        return self._linear(f"{layer}.attention.output.dense", mixed.swapaxes(0, 1).reshape(tokens.shape))

    def _feed_forward(self, layer: str, tokens: Floats) -> Floats:
        wide = self._linear(f"{layer}.mlp.fc1", self._norm(f"{layer}.norm2", tokens))
        gelu = 0.5 * wide * (1 + np.tanh(0.7978846 * wide * (1 + 0.044715 * wide * wide)))
        return self._linear(f"{layer}.mlp.fc2", gelu)

    def _linear(self, name: str, tokens: Floats) -> Floats:
        matrix = self._weights[f"{name}.weight"]
        return tokens @ matrix.reshape(len(matrix), -1).T + self._weights[f"{name}.bias"]

    def _norm(self, name: str, tokens: Floats) -> Floats:
        centred = tokens - tokens.mean(axis=1, keepdims=True)
        scaled: Floats = centred / np.sqrt(tokens.var(axis=1, keepdims=True) + 1e-6)
        return scaled * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]


def _summary(tokens: Floats) -> Floats:
    """The summary token, the patches' mean and spread, and how the left half differs from the right."""
    patches = tokens[1:]
    left, right = patches.reshape(ROWS, 2, COLUMNS // 2, -1).mean(axis=(0, 2))
    return np.concatenate([tokens[0], patches.mean(axis=0), patches.std(axis=0), np.abs(left - right)])


def load_network(on_progress: Callable[[float], None] | None = None) -> Dinov2:
    """Blocks, and may download the weights. Raises BadSettings if they cannot be had.

    `on_progress` hears of the share that has arrived. Without it, a terminal shows a progress bar.
    """
    from huggingface_hub import hf_hub_download
    from safetensors.numpy import load_file

    # It has a log handler of its own, which would write plain text into our JSON log.
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    bar = reporting_bar(lambda done: on_progress(min(1, done / MEGABYTES))) if on_progress else None
    try:
        path = hf_hub_download(REPOSITORY, "model.safetensors", revision=_REVISION, tqdm_class=bar)
    except Exception as error:
        # The hub's client lets its HTTP library's errors through, and they may quote a proxy's password.
        cause = (isinstance(error, OSError) and error.strerror) or type(error).__name__
        raise BadSettings(f"The cut-out model, {REPOSITORY}, could not be fetched ({cause}).") from error
    try:
        return Dinov2(load_file(path))
    except Exception as error:
        folder = Path(path).parents[2]
        raise BadSettings(f"The cut-out model's file is damaged. Delete the folder {folder}.") from error


def reporting_bar(on_progress: Callable[[float], None]) -> Any:
    """For the hub's `tqdm_class`. `on_progress` hears of the megabytes that have arrived."""
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"file": io.StringIO(), "disable": False})

        def display(self, *_: Any, **__: Any) -> None:
            on_progress(self.n / 1_000_000)

    return Bar


def screen_with(network: Dinov2) -> Screen:
    probe = np.load(PROBE)

    def screen(image: Image.Image) -> str | None:
        pasted = network.embed(image) @ probe[:-1] > probe[-1]
        return "The local model takes it for several pictures pasted together." if pasted else None

    return screen


@dataclass
class _Fetch:
    """One attempt to load the model. Its thread writes these fields, and the event loop reads them."""

    screen: Screen | None = None
    error: BadSettings | None = None
    share: float | None = None
    """How much has been downloaded. None if no download has begun."""
    changed_at: float = field(default_factory=time.monotonic)

    def run(self) -> None:
        try:
            self.screen = screen_with(load_network(self._advance))
        except BadSettings as error:
            log.warning("cutout_model_unavailable", why=error.message)
            self.changed_at, self.error = time.monotonic(), error

    def _advance(self, share: float) -> None:
        if self.share is None:
            log.info("cutout_model_downloading", repository=REPOSITORY, megabytes=MEGABYTES)
        self.share, self.changed_at = max(share, self.share or 0), time.monotonic()

    @property
    def idle_seconds(self) -> float:
        return time.monotonic() - self.changed_at


class CutoutModel:
    """Implements `LocalChecker`. It is loaded when first wanted, once for all of a process's searches."""

    name = "cutouts"

    def __init__(self, retry_seconds: float = 60) -> None:
        """`retry_seconds` is how long after a failed fetch the next may begin."""
        self._retry_seconds = retry_seconds
        self._fetch: _Fetch | None = None
        # More at once would only take the processor from the event loop.
        self._one_at_a_time = asyncio.Lock()

    async def ready(self, say: Callable[[str], object], seconds: float = float("inf")) -> Screen:
        """Wait for the model, telling `say` how a download goes. Raises ServiceError.

        A download goes on when its caller stops waiting.
        """
        fetch, deadline, told = self.preload(), time.monotonic() + seconds, -1
        while not fetch.screen:
            if fetch.error:
                raise self._unavailable(fetch.error.message)
            if fetch.idle_seconds > STALLED_SECONDS or time.monotonic() > deadline:
                raise self._unavailable("The cut-out model has not finished downloading.")
            if fetch.share is not None and (step := int(100 * fetch.share) // _PERCENT_A_REPORT) > told:
                told = step
                say(f"Fetching the cut-out model ({MEGABYTES} MB, this once): {fetch.share:.0%}.")
            await asyncio.sleep(_POLL_SECONDS)
        return fetch.screen

    async def check(
        self, jpegs: Mapping[str, bytes], say: Callable[[str], object], seconds: float
    ) -> Mapping[str, str | None]:
        screen = await self.ready(say, seconds)
        async with self._one_at_a_time:
            return await asyncio.to_thread(lambda: {key: screen(decode(jpegs[key]).image) for key in jpegs})

    def preload(self) -> _Fetch:
        """The current attempt, which begins now if none is under way and one is due."""
        if self._fetch is None or (self._fetch.error and self._fetch.idle_seconds > self._retry_seconds):
            self._fetch = _Fetch()
            # A daemon, so that a download never keeps the process from stopping.
            threading.Thread(target=self._fetch.run, name="cutouts", daemon=True).start()
        return self._fetch

    def _unavailable(self, message: str) -> ServiceError:
        return ServiceError(self.name, "unavailable", message, remedy=REMEDY)
