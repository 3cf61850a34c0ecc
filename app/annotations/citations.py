"""What a justification holds, whether what it cites is really there, and keeping names away from faces."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

import regex

from app.common.llm import Asset, record, same_uuid

JUSTIFICATION_SUFFIX = "_justification"
WITHHELD = "[name withheld]"
MAX_CITATIONS = 20
# Models round, and a clip's stated length is itself approximate.
_BOX_SLACK = 0.005
_SECONDS_SLACK = 0.25
_SIDES = ("left", "top", "width", "height")
# Between the letters of India and East Asia, a PDF's spaces cannot be told from its gaps.
_SPACED = r"[^\W\u0900-\u0eff\u3040-\u9fff]"
_PIECES = regex.compile(
    r"(?P<unseen>[\p{Cf}\u0640])|(?P<quote>[\p{Quotation_Mark}`´ʼ′״׳])|(?P<hyphen>\p{Dash}+)"
    rf"|(?P<space>(?<=(?:{_SPACED}|\p{{Dash}})\p{{Cf}}*)\s+(?=\p{{Cf}}*{_SPACED}))"
    r"|(?P<padding>\s+)|.\p{M}*"
)
_TYPED = {"unseen": "", "padding": "", "quote": "'", "hyphen": "-"}

Citation = dict[str, Any]
_TEXT, _NUMBER, _INTEGER = {"type": "string"}, {"type": "number"}, {"type": "integer"}
_SPAN = record(asset_uuid=_TEXT, start=_INTEGER, end=_INTEGER, snippet=_TEXT)
_REGION = record(asset_uuid=_TEXT, box=record(**dict.fromkeys(_SIDES, _NUMBER), label=_TEXT))
_SEGMENT = record(asset_uuid=_TEXT, start_seconds=_NUMBER, end_seconds=_NUMBER)
_KINDS = {"text_spans": _SPAN, "image_regions": _REGION, "audio_segments": _SEGMENT}
_LISTS = {kind: {"type": "array", "items": item} for kind, item in _KINDS.items()}
JUSTIFICATION_SCHEMA = {
    "type": "object",
    "properties": {"reasoning": _TEXT, **_LISTS, "additional_evidence": _TEXT},
    "required": ["reasoning"],
}


def check_justification(given: object, asset: Asset) -> dict[str, Any]:
    """The justification with all its parts, and each citation marked `supported` or given a `problem`."""
    parts = given if isinstance(given, Mapping) else {"reasoning": given}
    checked: dict[str, Any] = {key: _text(parts.get(key)) for key in ("reasoning", "additional_evidence")}
    for kind, check in zip(_KINDS, (_span, _region, _segment), strict=True):
        cited = parts.get(kind) or []
        cited = cited[:MAX_CITATIONS] if isinstance(cited, list) else [cited]
        checked[kind] = [check(one if isinstance(one, Mapping) else {}, asset) for one in cited]
    return checked


def citations_of(justification: Mapping[str, Any]) -> list[Citation]:
    return [citation for kind in _KINDS for citation in justification.get(kind, ())]


def spelt(citation: Mapping[str, Any]) -> str:
    """What a checked citation cites, for people."""
    if "snippet" in citation:
        page = f" on page {citation['page']} of {citation['file']}" if "page" in citation else ""
        return f'"{citation["snippet"]}"{page}'
    if "box" in citation:
        return f"region: {citation['box']['label']}"
    return f"{citation['start_seconds']} to {citation['end_seconds']} s"


def withhold(value: Any, names: Sequence[str]) -> Any:
    """`value` without these names or any part of one. Quotations from the document are left whole."""
    if isinstance(value, dict):
        return {
            withhold(key, names): part if key == "text_spans" else withhold(part, names)
            for key, part in value.items()
        }
    if isinstance(value, list):
        return [withhold(part, names) for part in value]
    if not isinstance(value, str):
        return value
    words = [name.split() for name in names if name.strip()]
    whole = [r"(?i:" + r"\s+".join(map(re.escape, name)) + ")" for name in words]
    parts = {word.strip(",.") for name in words for word in name} - {"The"}
    # With their capitals, so that "Will" goes and "will" stays.
    alone = [re.escape(part) for part in sorted(parts, reverse=True) if len(part) > 2 and not part.islower()]
    return re.sub(rf"(?<!\w)(?:{'|'.join(whole + alone)})(?!\w)", WITHHELD, value) if words else value


def _span(cited: Mapping[str, Any], asset: Asset) -> Citation:
    snippet = _text(cited.get("snippet"))
    start, end = (None if (at := _number(cited.get(key))) is None else int(at) for key in ("start", "end"))
    ours = same_uuid(asset.uuid, cited.get("asset_uuid"))
    span = {
        "asset_uuid": asset.uuid if ours else None,
        "start": start,
        "end": end,
        "snippet": snippet,
        "mended": False,
    }
    if not ours:
        return _marked(span, "It does not cite this document.")
    if not snippet.strip() or not (places := _places(snippet, asset.text) or _retyped(snippet, asset.text)):
        return _marked(span, "The snippet is not in the text.")
    if start is not None and start >= 0 and end == start + len(snippet) and asset.text[start:end] == snippet:
        return _marked(span | _page_at(start, asset))
    if len(places) > 1:
        return _marked(span, "The snippet occurs more than once, and not at these offsets.")
    start, end = places[0]
    mended = {"start": start, "end": end, "snippet": asset.text[start:end], "mended": True}
    return _marked(span | mended | _page_at(start, asset))


def _page_at(offset: int, asset: Asset) -> Citation:
    pages = ({"file": file, "page": n} for start, end, file, n in asset.pages if start <= offset < end)
    return next(pages, {})


def _places(snippet: str, text: str) -> list[tuple[int, int]]:
    """Its first two."""
    first = text.find(snippet)
    return [(at, at + len(snippet)) for at in (first, text.find(snippet, first + 1)) if at >= 0]


def _retyped(snippet: str, text: str) -> list[tuple[int, int]]:
    """Its first two places, ignoring typography, capitals, and a line's end with or without a hyphen."""
    plain, offsets = _plain(text)
    # Where a PDF's line ended in a hyphen its text has none, even if the word has one of its own.
    letters = regex.sub(r"(?<=\pL)-\s?(?=\pL)", "\xad", _plain(snippet.strip())[0]).replace("\n", " ")
    parts = ({" ": r"\s", "\xad": "(?:- ?)?"}.get(letter, regex.escape(letter)) for letter in letters)
    pattern = regex.compile(r"(?:-?\n)?".join(parts) + r"(?!\p{M})", regex.IGNORECASE, cache_pattern=False)
    found = islice(pattern.finditer(plain), 2) if letters else ()
    return [(offsets[each.start()][0], offsets[each.end() - 1][1]) for each in found if each[0]]


@lru_cache(maxsize=2)
def _plain(text: str) -> tuple[str, list[tuple[int, int]]]:
    """The text as a typewriter would have it, and where each of those characters is in the text."""
    letters, offsets = [], []
    for piece in _PIECES.finditer(text):
        if piece.lastgroup == "space":
            typed = "\n" if "\n" in piece[0] else " "
        else:
            typed = _TYPED.get(piece.lastgroup, unicodedata.normalize("NFKD", piece[0]))
        letters.append(typed)
        offsets += [piece.span()] * len(typed)
    return "".join(letters), offsets


def _region(cited: Mapping[str, Any], asset: Asset) -> Citation:
    given = box if isinstance(box := cited.get("box"), Mapping) else {}
    sides = {side: _number(given.get(side)) for side in _SIDES}
    image = asset.child(cited.get("asset_uuid"))
    region = {
        "asset_uuid": image and image.uuid,
        "box": sides | {"label": withhold(_text(given.get("label")), asset.names)},
    }
    if image is None or image.kind != "image":
        return _marked(region, "It does not cite one of this document's images.")
    across, down = (sides["left"], sides["width"]), (sides["top"], sides["height"])
    if not all(_within(start, length, 1, _BOX_SLACK) for start, length in (across, down)):
        return _marked(region, "The box is not inside the picture.")
    return _marked(region)


def _segment(cited: Mapping[str, Any], asset: Asset) -> Citation:
    start, end = _number(cited.get("start_seconds")), _number(cited.get("end_seconds"))
    clip = asset.child(cited.get("asset_uuid"))
    segment = {"asset_uuid": clip and clip.uuid, "start_seconds": start, "end_seconds": end}
    if clip is None or clip.kind != "audio":
        return _marked(segment, "It does not cite one of this document's clips.")
    if start is None or end is None or not _within(start, end - start, clip.seconds or 0, _SECONDS_SLACK):
        return _marked(segment, "The segment is not inside the clip.")
    return _marked(segment)


def _within(start: float | None, length: float | None, whole: float, slack: float) -> bool:
    if start is None or length is None:
        return False
    return 0 <= start < whole and length > 0 and start + length <= whole + slack


def _marked(citation: Citation, problem: str | None = None) -> Citation:
    return citation | {"supported": problem is None, "problem": problem}


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


def _number(value: object) -> float | None:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return value if abs(value) < 1e9 else None
