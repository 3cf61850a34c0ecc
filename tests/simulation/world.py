"""Who was at which gathering: read from a file, or generated."""

import gzip
import json
import random
from itertools import accumulate, product
from pathlib import Path

from app.errors import BadInput
from app.evidence.people import fold

Gathering = tuple[str, ...]

_SYLLABLES = ("ba", "do", "fen", "gil", "ka", "lor", "mi", "nus", "pe", "ro", "sha", "tav", "ul", "vi", "zo")


def generate(seed: int, people: int = 4000, fields: int = 25, gatherings: int = 7000) -> list[Gathering]:
    """People meet mostly within their own field, and a few are seen far more often than the rest."""
    dice = random.Random(seed)
    words = ["".join(parts).title() for parts in product(_SYLLABLES, repeat=2)]
    names = dice.sample([f"{first} {last}" for first, last in product(words, words)], people)
    members = [names[field::fields] for field in range(fields)]
    fame = list(accumulate(1 / (place + 1) ** 0.8 for place in range(people // fields)))

    def guest(field: int) -> str:
        home = field if dice.random() < 0.93 else dice.randrange(fields)
        return dice.choices(members[home][: len(fame)], cum_weights=fame)[0]

    venues = (dice.randrange(fields) for _ in range(gatherings))
    return [tuple(dict.fromkeys(guest(field) for _ in range(dice.randint(2, 4)))) for field in venues]


def read(path: Path) -> list[Gathering]:
    """JSON Lines, gzipped or not, with a list of names under `people` on each line."""
    try:
        data = path.read_bytes()
        text = (gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data).decode("utf-8-sig")
    except (OSError, EOFError, UnicodeDecodeError) as error:
        raise BadInput("bad_world", f"{path} cannot be read as UTF-8 JSON Lines: {error}") from error
    spellings: dict[str, str] = {}
    gatherings = []
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            names = _names(line, f"{path}, line {number}")
            gatherings.append(tuple(dict.fromkeys(spellings.setdefault(fold(n), n) for n in names)))
    return gatherings


def _names(line: str, where: str) -> list[str]:
    try:
        match json.loads(line):
            case {"people": list(names)} if all(isinstance(name, str) and fold(name) for name in names):
                return names
    except ValueError as error:
        raise BadInput("bad_world", f"{where} is not JSON: {error}") from error
    raise BadInput("bad_world", f'{where} needs "people", a list of names.')
