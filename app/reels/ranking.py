"""Working sets: the shots that best match a text, and their neighbours."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from app.evidence.names import fold
from app.reels.shots import Shot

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


def working_set(ranker: Ranker, text: str, shots: Sequence[Shot], limit: int) -> list[Ranked]:
    """Up to `limit` shots, best first. Blocks.

    Most places go to the best matches. The rest go to their neighbours, which an editor needs to cut
    between them: other shots of the same photo first, then of the same hop.
    """
    scores = ranker.scores(text, [shot.text for shot in shots])
    ranked = sorted(map(Ranked, shots, (round(score, 3) for score in scores)), key=lambda each: -each.score)
    cut = math.ceil(limit * _MATCH_SHARE)
    matches, others = ranked[:cut], ranked[cut:]
    photos = {each.shot.proof.photo.id for each in matches if each.shot.proof}
    hops = {each.shot.hop for each in matches}

    def distance(each: Ranked) -> int:
        if each.shot.proof and each.shot.proof.photo.id in photos:
            return 0
        return 1 if each.shot.hop in hops else 2

    neighbours = sorted(others, key=distance)[: limit - len(matches)]
    return sorted(matches + neighbours, key=lambda each: -each.score)
