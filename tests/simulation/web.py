"""An image web made up from a list of gatherings. Every rate here is an assumption, not a measurement."""

import math
import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from tests.simulation.titles import catalogue_notes, web_title
from tests.simulation.world import Gathering

STRAYS = 0.2
"""Of the results after the tenth, which show other people altogether."""
DEAD_LINKS = 0.1
SLOW_HOSTS = 0.02
PASTE_UPS = 0.25
"""Of pair queries. One in five has no seam."""
NAMED_IN_TITLE = 0.65
GOSSIP = 0.1
"""Of titles, which also name someone who is not there."""
MISSED_FACES = 0.1
LOOKALIKES = 0.01
CATALOGUED = 0.04
TAGGED = 0.25


@dataclass(frozen=True, eq=False)
class Shot:
    title: str
    faces: tuple[tuple[str | None, float], ...]
    """Whom the recogniser takes each face for, and its score."""
    present: tuple[str, ...]
    kind: Literal["scene", "seam", "blend"] = "scene"
    host: Literal["quick", "slow", "dead"] = "quick"
    tags: tuple[str, ...] | None = None
    """None unless it is in the catalogue."""
    notes: tuple[str, ...] = ()
    """Its description and categories in the catalogue."""
    copy_of: "Shot | None" = None
    licence: str | None = None
    listed_date: str | None = None
    file_date: str | None = None
    source_type: str = ""


class Web(Protocol):
    def results(self, names: Sequence[str], suffix: str, count: int) -> Sequence[Shot]: ...

    def shots_of(self, name: str) -> Sequence[Shot]: ...

    def sitelinks(self, name: str) -> int: ...


class SimulatedWeb:
    def __init__(
        self,
        gatherings: Iterable[Gathering],
        seed: int,
        catalogued: float = CATALOGUED,
        best_lookalike: float = 100,
    ) -> None:
        self._best_lookalike = best_lookalike
        self._seed = seed
        self._catalogued = catalogued
        groups = [group for group in gatherings if len(group) > 1]
        self._names = sorted({name for group in groups for name in group})
        self._shots: dict[str, list[Shot]] = defaultdict(list)
        self._extras: dict[tuple[object, ...], Shot] = {}
        dice = self._dice("shots")
        for group in groups:
            for _ in range(min(len(group) - 1, 5)):
                shot = self._take(dice.sample(group, min(len(group), dice.randint(2, 3))), dice)
                for name in shot.present:
                    self._shots[name].append(shot)

    def _dice(self, *key: object) -> random.Random:
        return random.Random(f"{self._seed}{key}")

    def _take(
        self, present: Sequence[str], dice: random.Random, kind: Literal["scene", "seam", "blend"] = "scene"
    ) -> Shot:
        def face(name: str) -> tuple[str | None, float]:
            if dice.random() < LOOKALIKES:
                return dice.choice(self._names), dice.uniform(80, self._best_lookalike)
            return (
                (None, 0) if dice.random() < MISSED_FACES else (name, max(75, 100 - dice.gammavariate(1, 2)))
            )

        real = kind == "scene"
        named = [present[0], *(n for n in present[1:] if not real or dice.random() < NAMED_IN_TITLE)]
        named += [dice.choice(self._names)] * (dice.random() < GOSSIP)
        luck = dice.random()
        listed = real and dice.random() < self._catalogued
        return Shot(
            title=web_title(named, dice),
            faces=tuple(map(face, present)),
            present=tuple(present),
            kind=kind,
            host="dead" if luck < DEAD_LINKS else "slow" if luck > 1 - SLOW_HOSTS else "quick",
            tags=tuple(name for name in present if dice.random() < TAGGED) if listed else None,
            notes=catalogue_notes(present, dice) if listed else (),
        )

    def _extra(self, present: Sequence[str], number: int) -> Shot:
        """A portrait of one person, or a paste-up of two."""
        key = (*present, number)
        if key not in self._extras:
            dice = self._dice(*key)
            pasted: Literal["seam", "blend"] = "blend" if dice.random() < 0.2 else "seam"
            self._extras[key] = self._take(present, dice, pasted if len(present) > 1 else "scene")
        return self._extras[key]

    def shots_of(self, name: str) -> Sequence[Shot]:
        return self._shots.get(name, ())

    def sitelinks(self, name: str) -> int:
        return round(2 * math.sqrt(len(self.shots_of(name))) * self._dice("fame", name).uniform(0.4, 1.9))

    def results(self, names: Sequence[str], suffix: str, count: int) -> Sequence[Shot]:
        names = sorted(names)
        dice = self._dice("query", names, suffix)
        top = []
        if len(names) > 1:
            top = [s for s in self.shots_of(names[0]) if names[1] in s.present and dice.random() < 0.8][:3]
            top += [self._extra(names, 0)] * (self._dice("paste", names).random() < PASTE_UPS)
        found = dict.fromkeys(top)
        for _ in range(4 * count):
            deep = len(found) >= 10
            name = dice.choice(self._names if deep and dice.random() < STRAYS else names)
            in_company = self.shots_of(name) and dice.random() < (0.7 if suffix else 0.3) / (1 + deep)
            found[
                dice.choice(self.shots_of(name)) if in_company else self._extra([name], dice.randrange(30))
            ] = None
        return list(found)[:count]

    def hops_from(self, name: str, most: int) -> dict[str, int]:
        hops, level = {name: 0}, {name}
        for depth in range(1, most + 1):
            level = {
                other for n in level for shot in self.shots_of(n) for other in shot.present
            } - hops.keys()
            hops |= dict.fromkeys(level, depth)
        return hops

    def pairs(self, count: int) -> list[tuple[str, str]]:
        """Up to `count` pairs among the 1,000 most seen, two to four photos apart."""
        dice = self._dice("pairs")
        known = sorted(self._shots, key=lambda name: -len(self._shots[name]))[:1000]
        pairs = []
        for start in dice.choices(known, k=20 * count) if known else ():
            hops = self.hops_from(start, 4)
            if ends := [name for name in known if hops.get(name, 0) >= 2]:
                pairs.append((start, dice.choice(ends)))
            if len(pairs) == count:
                break
        return pairs
