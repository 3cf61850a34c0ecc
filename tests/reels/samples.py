"""Chains of any size, a model that plays all three roles, and a way to make a reel from them."""

import json
from datetime import UTC, datetime
from itertools import pairwise

from app.evidence.graph import Chain, Edge
from app.evidence.people import Person
from app.evidence.photos import Box, Listing, Photo, Proof, Sighting
from app.reels.brief import Brief
from app.reels.editor import Editor, ModelCalls
from app.reels.footage.log import FootageFile, FootageShot, uploaded_clip
from app.reels.rankers import WordRanker
from app.reels.shots import Note
from app.reels.views import NewReel
from tests.planner.fakes import ScriptedModel, wallet

NAMES = ("Ada Example", "Bo Sample", "Cy Bridge", "Dee Ferry", "Eli Gangway", "Flo Harbour", "Gus Island")
PRAISE = {
    "narrativeFlow": 8,
    "briefCompliance": 9,
    "technicalQuality": 7,
    "broadcastStandards": 10,
    "strengths": ["A clear order."],
    "issues": [],
    "recommendations": [],
    "approved": True,
}
REJECTION = PRAISE | {"issues": ["The middle is rushed."], "approved": False}


def chain(hops=3, photos=2, *, title="At the harbour", size=(1500, 1000), licence="CC BY 4.0"):
    """`title` may be a function of the hop and the photo's number."""
    edges = []
    for hop, (a, b) in enumerate(pairwise(map(Person, NAMES[: hops + 1])), 1):
        faces = (Sighting(a, 96.57, Box(0.2, 0.2, 0.2, 0.3)), Sighting(b, 91, Box(0.6, 0.2, 0.2, 0.3)))
        proofs = []
        for number in range(1, photos + 1):
            name = f"photo-{hop}-{number}"
            text = title(hop, number) if callable(title) else title
            page = f"https://news.example/{name}"
            listing = Listing("test", f"{page}.jpg", page, text, f"Author {hop}{number}", licence)
            proofs.append(
                Proof(Photo(name, "sha", None, *size, listing, "", datetime.now(UTC), faces), faces)
            )
        edges.append(Edge(a, b, tuple(proofs)))
    return Chain(tuple(edges))


USUAL = chain()


def beat(hop, **changes):
    usual = {"title": "The next link", "description": f"About hop {hop}.", "duration": 5, "shotTypes": ["GV"]}
    return {"number": hop, "hop": hop, "requirements": [], **usual, **changes}


def context(prompt):
    return json.loads(prompt.parts[0])


class Roles(ScriptedModel):
    """Answers well, except where `plan`, `pick` or `review` gives an answer or a function of the context."""

    def __init__(self, plan=None, pick=None, review=PRAISE):
        script = {
            "plan_reel": plan
            or (lambda c: {"beats": [beat(hop["hop"]) for hop in c["constraints"]["hops"]]}),
            "pick_shots": pick
            or (lambda c: {"shots": [{"id": s["id"], "reason": "It fits."} for s in c["shots"][:2]]}),
            "verify_reel": review,
        }

        def answer(prompt):
            line = script[context(prompt)["task"]]
            return line(context(prompt)) if callable(line) else line

        super().__init__(answer)

    def asked(self, task):
        return [context(prompt) for prompt in self.prompts if context(prompt)["task"] == task]


class PaidAnswers(dict):
    async def get(self, key):
        return super().get(key)

    async def put(self, key, answer):
        self[key] = answer


def clip(number, seconds, transcript=None):
    return uploaded_clip(f"clip{number}", seconds, transcript)


def logged(id_, shots, *, rate=25, name=None, size=(1280, 720)):
    """A file's log. Each shot is a type and seconds, and perhaps other fields. Speech pauses every 2 s."""
    made, start = [], 0
    for take, (kind, seconds, *fields) in enumerate(shots):
        end = start + round(seconds * rate)
        every = round(2 * rate)
        pauses = [(at, at + 4) for at in range(start + every, end - 8, every)] if kind == "SOT" else []
        given = {"pauses": pauses, "take": take, **(fields[0] if fields else {})}
        made.append(FootageShot(type=kind, start=start, end=end, **given))
        start = end
    return FootageFile(id=id_, name=name or f"{id_}.mov", rate=rate, frames=start, size=size, shots=made)


def spoken(id_, *sentences):
    """The log of one take with these sentences, at three words a second."""
    shots, start = [], 0
    for sentence in sentences:
        words = [
            (f" {word}", start + 5 + 8 * n, start + 13 + 8 * n) for n, word in enumerate(sentence.split())
        ]
        end = words[-1][2] + 8
        fields = {"words": words, "transcript": sentence, "pauses": [(end - 6, end)]}
        shots.append(FootageShot(type="SOT", start=start, end=end, **fields))
        start = end
    return FootageFile(id=id_, name=f"{id_}.mov", rate=25, frames=start, size=(1280, 720), shots=shots)


async def make(
    model=None, *, of=USUAL, seconds=30, footage=(), notes=None, calls=24, answers=None, **controls
):
    """With `of=None`, it is a cut of footage alone."""
    model_calls = ModelCalls(model, wallet(calls), PaidAnswers() if answers is None else answers)
    said = {id_: Note(note) if isinstance(note, str) else note for id_, note in (notes or {}).items()}
    brief = Brief(NewReel(seconds=seconds, **controls), of, footage, said)
    return await Editor(brief, WordRanker(), model_calls, lambda _: None).make()


def shown(reel):
    return [cut for cut in reel.cuts if cut.shot_id]
