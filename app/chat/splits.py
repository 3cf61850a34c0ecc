"""The places at which a phrase might divide into names."""

import re
from collections.abc import Iterator

from app.chat.intents import Pair

MOST_READINGS = 6

# An address is matched first, and skipped, so that a comma inside it divides nothing.
_ARROW = re.compile(r"https?://\S+|(?P<joint><?[-=–—]{1,3}>|(?<= )>{1,2}(?= )|[→⟶➔➜➡⇒↔⇄]\ufe0f?)")
_JOINT = re.compile(
    r"https?://\S*[^\s,]"
    r"|\S*wiki(?:pedia|data)\.org/\S*[^\s,]"
    r"|(?P<joint>(?<= )(?:versus|vs\.?|v\.?|to:?|and|with|(?-i:x)(?! (?:to|and|with|vs)\b)|[×|–—-])(?= )"
    r"|[&+/]|[,;](?! ?(?:jn?r|sn?r|ii|iii|iv)\b))",
    re.IGNORECASE,
)
_LIKELIEST_FIRST = ("vs", "versus", "to", "and", "&", "with")
_QUOTES = '"“”«»„'
_SINGLE_QUOTED = re.compile(r"['‘](.+)['’]\.?")
_EMOJI = re.compile(r"[\u2600-\u2767\ufe0f\U0001f300-\U0001faff]")
_ABBREVIATION = re.compile(r"(?:\b(?:jn?r|sn?r|\w)|https?://\S+)\.$", re.IGNORECASE)


def tidy(name: str) -> str:
    """A name without the punctuation of the sentence around it."""
    name = _EMOJI.sub("", name).strip(f" ,;:?!{_QUOTES}")
    if quoted := _SINGLE_QUOTED.fullmatch(name):
        name = quoted[1].strip()
    return name if _ABBREVIATION.search(name) else name.rstrip(f" .…{_QUOTES}")


def has_arrow(phrase: str) -> bool:
    return any(found["joint"] for found in _ARROW.finditer(phrase))


def pairs_in(phrase: str) -> tuple[Pair, ...]:
    """Every way to read `phrase` as two names, likeliest first. An arrow leaves no doubt."""
    cuts = sorted(_cuts(phrase, _ARROW if has_arrow(phrase) else _JOINT), key=lambda cut: _doubt(*cut))
    return tuple(dict.fromkeys(pair for pair, _ in cuts))[:MOST_READINGS]


def run_together(phrase: str) -> list[Pair]:
    """The ways to read "Ada Example Bo Sample" as two names of two or three words."""
    words = phrase.split()
    cuts = (cut for cut in (2, 3) if 2 <= len(words) - cut <= 3)
    return [(" ".join(words[:cut]), " ".join(words[cut:])) for cut in cuts]


def listed_in(phrase: str) -> list[str]:
    """The names of "X, Y and Z", cut at every joint."""
    marked = _JOINT.sub(lambda found: "\n" if found["joint"] else found[0], phrase.replace(" or ", " and "))
    return [name for name in map(tidy, marked.split("\n")) if name]


def _cuts(phrase: str, joints: re.Pattern[str]) -> Iterator[tuple[Pair, str]]:
    for found in joints.finditer(phrase):
        pair = tidy(phrase[: found.start()]), tidy(phrase[found.end() :])
        if found["joint"] and all(pair):
            yield pair, found["joint"]


def _doubt(pair: Pair, joint: str) -> tuple[bool, bool, int, int]:
    word = joint.lower().rstrip(".")
    return (
        pair[1].lower().startswith("the "),  # Christine and the Queens
        joint.istitle(),  # Johnnie To
        sum(" " not in name for name in pair),
        _LIKELIEST_FIRST.index(word) if word in _LIKELIEST_FIRST else len(_LIKELIEST_FIRST),
    )
