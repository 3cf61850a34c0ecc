"""The cut-out model: a local classifier for composites, those with no seam included.

It is a linear probe on DINOv2, whose weights are fetched once into the Hugging Face cache.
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
from PIL import Image

from app.errors import BadSettings, ServiceError
from app.photos.decode import decode
from app.photos.dinov2 import Dinov2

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

RETRY_SECONDS = 60.0
"""How long after a failed fetch the next may begin."""
STALLED_SECONDS = 60.0
_PERCENT_A_REPORT = 20
_POLL_SECONDS = 0.05


def load_network(on_progress: Callable[[float], None] | None = None) -> Dinov2:
    """Blocks, and may download the weights. Raises BadSettings if they cannot be had.

    `on_progress` hears of the share that has arrived. Without it, a terminal shows a progress bar.
    """
    from huggingface_hub import hf_hub_download
    from safetensors.numpy import load_file

    # It has a log handler of its own, which would write plain text into our JSON log.
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    bar = _reporting_bar(on_progress) if on_progress else None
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


def _reporting_bar(on_progress: Callable[[float], None]) -> Any:
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"file": io.StringIO(), "disable": False})

        def display(self, *_: Any, **__: Any) -> None:
            on_progress(min(1, self.n / (MEGABYTES * 1_000_000)))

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

    def __init__(self) -> None:
        self._fetch: _Fetch | None = None
        # More at once would only take the processor from the event loop.
        self._one_at_a_time = asyncio.Lock()

    def preload(self) -> None:
        self._current_fetch()

    async def ready(self, say: Callable[[str], object], seconds: float = float("inf")) -> Screen:
        """Wait for the model, telling `say` how a download goes. Raises ServiceError.

        A download goes on when its caller stops waiting.
        """
        fetch, deadline, told = self._current_fetch(), time.monotonic() + seconds, -1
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

    def _current_fetch(self) -> _Fetch:
        if self._fetch is None or (self._fetch.error and self._fetch.idle_seconds > RETRY_SECONDS):
            self._fetch = _Fetch()
            # A daemon, so that a download never keeps the process from stopping.
            threading.Thread(target=self._fetch.run, name="cutouts", daemon=True).start()
        return self._fetch

    def _unavailable(self, message: str) -> ServiceError:
        return ServiceError(self.name, "unavailable", message, remedy=REMEDY)
