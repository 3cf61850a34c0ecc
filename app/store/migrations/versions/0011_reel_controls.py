"""Turn the wishes in each stored reel's brief into its controls. The cut shows what they came to."""

import json
import re
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

_CLAUSE_END = r"[,;!\n]|\.(?!\d)| but | and (?=then|open|start|end|clos|linger|hold|no |not |without)"
_NEGATION = r"\b(?:not|no|never|nothing|without|avoid|skip|leave out|don['’ ]?t|less)\b"
_MOODS: dict[tuple[str, object], str] = {
    ("playful", True): "playful|fun|funny|silly|cheeky|cheerful|upbeat|whimsical|lively|light[ -]?hearted",
    ("pace", "fast"): "fast|faster|quick|quicker|snappy|punchy|brisk|energetic|rapid",
    ("pace", "calm"): "slow|slower|calm|calmer|gentle|serious|sober|stately|dramatic",
}
_TIME = r"\d ?s\b|\b(?:secs?|seconds?(?! hop)|mins?|minutes?)\b|\d:[0-5]\d"
_MORE_TIME = r"\b(?:linger|dwell|focus|stay|hold|paus|highlight|emphasi|spend|give|more time|longer|mostly)"
_PLACES = ("first|1st", "second hop|2nd", "third|3rd", "fourth|4th", "fifth|5th", "sixth|6th")
_NUMBERS = ("one", "two", "three", "four", "five", "six")


def upgrade() -> None:
    jobs, connection = sa.table("jobs", *map(sa.column, ("id", "kind", "request", "result"))), op.get_bind()
    for job_id in connection.scalars(sa.select(jobs.c.id).where(jobs.c.kind == "reel")).all():
        this = jobs.c.id == job_id
        stored, result = connection.execute(sa.select(jobs.c.request, jobs.c.result).where(this)).one()
        request = json.loads(stored)
        asked = request["asked"]
        if asked["seconds"] is None and re.search(_TIME, asked["brief"].lower()):
            asked["seconds"] = request["seconds"]
        asked |= _controls(asked["brief"].lower(), json.loads(result or "{}"))
        connection.execute(jobs.update().where(this).values(request=json.dumps(request, ensure_ascii=False)))


def _controls(brief: str, reel: dict[str, Any]) -> dict[str, Any]:
    controls: dict[str, Any] = {"format": reel.get("format"), "leaveOut": [], "holds": {}}
    cuts, unmet = reel.get("cuts", []), " ".join(reel.get("unmet", [])).lower()
    for clause in re.split(_CLAUSE_END, brief):
        wanted, *unwanted = re.split(_NEGATION, clause, maxsplit=1)
        controls |= {name: value for (name, value), words in _MOODS.items() if _has(words, wanted)}
        if not reel and _has("upright|vertical|portrait|9:16", wanted):
            controls["format"] = "upright"
        if re.search(rf"{_MORE_TIME}|(?:{_TIME}) on ", wanted):
            for hop in _hops_meant(wanted, [person["name"].lower() for person in reel.get("people", [])]):
                seconds = sum(cut["seconds"] for cut in cuts if cut["hop"] == hop and not cut["clipId"])
                controls["holds"][str(hop)] = max(round(seconds, 1), 1.5)
        for what in map(str.strip, unwanted):
            if _has("captions?", what):
                controls["captions"] = False
            elif what and f"{what}” was not" not in unmet and not _is_no_shot(what):
                controls["leaveOut"].append("SOT" if _has("speech|talking|interviews?", what) else what[:200])
    for cut in cuts:
        reason = cut["reason"].lower()
        if re.match("the brief says “(?:open|start|begin|lead)", reason):
            controls["openOn"] = cut["shotId"]
        elif re.match("the brief says “(?:end|finish|clos)", reason):
            controls["endOn"] = cut["shotId"]
        elif reason.startswith("the brief says"):
            controls["holds"][cut["shotId"]] = max(round(cut["seconds"], 1), 1.5)
    return controls


def _has(words: str, text: str) -> bool:
    return bool(re.search(rf"\b(?:{words})\b", text))


def _is_no_shot(what: str) -> bool:
    """Such as "not too fast", which asked for what happens anyway."""
    return bool(re.search(_MORE_TIME, what)) or _has("|".join([*_MOODS.values(), "hop|upright|wide"]), what)


def _hops_meant(clause: str, people: list[str]) -> list[int]:
    """By place or number, or else by the names of those in them."""
    last, placed, named = len(people) - 1, [], {}
    for hop in range(1, last + 1):
        cues = [_PLACES[hop - 1], f"hop (?:{hop}|{_NUMBERS[hop - 1]})", "(?:each|every|the) hop"]
        cues += ["start|beginning"] * (hop == 1) + ["last|final|end"] * (hop == last)
        cues += ["middle"] * (abs(2 * hop - last - 1) <= 1)
        placed += [hop] * _has("|".join(cues), clause)
        named[hop] = sum(_has("|".join(map(re.escape, n.split())), clause) for n in people[hop - 1 : hop + 1])
    return placed or [hop for hop, names in named.items() if 0 < names == max(named.values())]
