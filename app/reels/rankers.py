"""Ranking shots against a text: by their words, or by meaning with MiniLM from the `semantic` extra."""

import asyncio
import math
import threading
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, Protocol

import numpy as np
import structlog
from cachetools import LRUCache

from app.evidence.people import fold
from app.reels.shots import Shot

log = structlog.get_logger()

MODEL = "Xenova/all-MiniLM-L6-v2"
PATIENCE_SECONDS = 30.0
_MATCH_SHARE = 0.7


class Ranker(Protocol):
    @property
    def by(self) -> Literal["meaning", "words"]: ...

    def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        """How well each text matches, up to 1. Blocks."""


@dataclass(frozen=True)
class Ranked:
    shot: Shot
    score: float


class WordRanker:
    """The cosine of word counts, with rare words counting for more."""

    by: Literal["words"] = "words"

    def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        wanted, *bags = (Counter(word.removesuffix("s") for word in fold(t).split()) for t in (query, *texts))
        holders = Counter(word for bag in bags for word in bag)
        rarity = {word: math.log(1 + len(bags) / count) for word, count in holders.items()}

        def unit(bag: Counter[str]) -> dict[str, float]:
            weights = {word: count * rarity[word] for word, count in bag.items() if word in rarity}
            length = math.hypot(*weights.values())
            return {word: weight / length for word, weight in weights.items()}

        aim = unit(wanted)
        return [sum(weight * aim.get(word, 0) for word, weight in unit(bag).items()) for bag in bags]


def shortlist(ranker: Ranker, text: str, shots: Sequence[Shot], limit: int) -> list[Ranked]:
    """Up to `limit` shots, best first. Blocks.

    Most places go to the best matches. The rest go to their neighbours, which an editor needs to cut
    between them: other shots of the same photo or file first, then of the same hop.
    """
    scores = ranker.scores(text, [shot.text for shot in shots]) if fold(text) else [0.0] * len(shots)
    ranked = sorted(map(Ranked, shots, (round(score, 3) for score in scores)), key=lambda each: -each.score)
    cut = math.ceil(limit * _MATCH_SHARE)
    matches, others = ranked[:cut], ranked[cut:]
    origins = {each.shot.origin for each in matches}
    hops = {each.shot.hop for each in matches}
    others.sort(key=lambda each: (each.shot.origin not in origins, each.shot.hop not in hops))
    return sorted(matches + others[: limit - len(matches)], key=lambda each: -each.score)


class MeaningRanker:
    """Loading blocks, and the first time it downloads 87 MB from Hugging Face into `folder`."""

    by: Literal["meaning"] = "meaning"

    def __init__(self, folder: Path, *, download: bool = True) -> None:
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType

        if all(known["model"] != MODEL for known in TextEmbedding.list_supported_models()):
            TextEmbedding.add_custom_model(
                MODEL, PoolingType.MEAN, normalization=True, sources=ModelSource(hf=MODEL), dim=384
            )
        self._model = TextEmbedding(MODEL, cache_dir=str(folder), threads=1, local_files_only=not download)
        self._vectors = LRUCache[str, np.ndarray](maxsize=4096)
        self._lock = threading.Lock()

    def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        with self._lock:
            vectors = {text: self._vectors[text] for text in (query, *texts) if text in self._vectors}
            new = list({query, *texts} - vectors.keys())
            vectors |= zip(new, self._model.embed(new, batch_size=16), strict=True)
            self._vectors.update(vectors)
        return [float(vectors[text] @ vectors[query]) for text in texts]


class RankerLoader:
    """Loads MiniLM once, when the first reel needs it. Until it is there, reels rank by words."""

    def __init__(self, folder: Path, *, download: bool = True) -> None:
        self._folder = folder
        self._download = download
        self._loading: Future[Ranker | None] | None = None

    async def best(self) -> tuple[Ranker, str | None]:
        """A ranker, and if it goes by words, a sentence that says so and why."""
        if find_spec("fastembed") is None:
            return _by_words("install the `semantic` extra to rank them by meaning")
        if not self._download and not self._folder.exists():
            return _by_words("the demo stays offline, so it does not download MiniLM")
        if self._loading is None:
            self._loading = Future()
            self._loading.set_running_or_notify_cancel()
            # A daemon, because a stalled download must not keep the process from ending.
            threading.Thread(target=self._load, args=(self._loading,), daemon=True).start()
        try:
            ranker = await asyncio.wait_for(asyncio.wrap_future(self._loading), PATIENCE_SECONDS)
        except TimeoutError:
            return _by_words("MiniLM is still downloading")
        if ranker is None:
            self._loading = None
            return _by_words("MiniLM could not be loaded")
        return ranker, None

    def _load(self, result: Future[Ranker | None]) -> None:
        try:
            result.set_result(MeaningRanker(self._folder, download=self._download))
        except Exception as error:  # the hub, the tokenizer and ONNX Runtime share no base error
            log.warning("minilm_not_loaded", cause=str(error))
            result.set_result(None)


def _by_words(why: str) -> tuple[Ranker, str]:
    return WordRanker(), f"Shots were ranked by words: {why}."
