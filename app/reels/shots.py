"""Every shot that can be made from a chain's evidence, its annotations and footage."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any

from rapidfuzz import fuzz, process

from app.annotations.citations import JUSTIFICATION_SUFFIX
from app.common.wording import clipped
from app.drawing import can_draw
from app.errors import BadInput
from app.evidence.filters import is_free
from app.evidence.graph import Chain, Edge
from app.evidence.people import fold
from app.evidence.photos import Box, Photo, Proof
from app.evidence.verdicts import judge, remaining
from app.evidence.views import ChainView
from app.reels.footage.log import FootageFile, FootageShot, ShotType
from app.reels.framing import WHOLE, around

SHOT_TYPES: tuple[ShotType, ...] = ("GV", "CUTAWAY", "SOT")

LONGEST_QUOTE = 180
_MAX_DETAILS = 2
_LARGEST_DETAIL = 0.25
_SHARP_PIXELS = 720
_WORDS_READ_PER_SECOND = 4
_MAX_SENTENCES_TO_RESTART = 6
_LONGEST_BREAK = 300
"""In seconds, between a take and its retake."""
_MAX_WORDS_OF_APOLOGY = 12
_SHORTEST_QUOTATION = 18


@dataclass(frozen=True)
class Note:
    """What annotations say of a photo."""

    text: str = ""
    regions: Mapping[str, Box] = field(default_factory=dict)
    """The parts that they cite, by label."""


@dataclass(frozen=True)
class Shot:
    id: str
    type: ShotType
    seconds: float
    """Its natural length. A photo can be held for longer, and footage cannot."""
    description: str
    hop: int | None = None
    """From 1. Footage belongs to no hop until it is picked for one."""
    proof: Proof | None = field(default=None, repr=False)
    crop: Box = WHOLE
    people: tuple[str, ...] = ()
    transcript: str | None = None
    file: FootageFile | None = field(default=None, repr=False, compare=False)
    logged: FootageShot | None = field(default=None, repr=False, compare=False)
    """With `file`, if it is footage."""
    retaken: bool = False
    """It is from a take that was done again."""

    @property
    def is_clip(self) -> bool:
        """Whether it is an uploaded clip, which is played in full."""
        return self.file is not None and self.file.uploaded

    @property
    def origin(self) -> str | None:
        """The id of its photo or file."""
        return self.file.id if self.file else self.proof.photo.id if self.proof else None

    @property
    def take(self) -> tuple[str, int] | None:
        """Two shots of one take jump when they are cut together."""
        return (self.file.id, self.logged.take) if self.file and self.logged else None

    def follows(self, other: "Shot") -> bool:
        """Whether it plays on from the other with no jump."""
        own, before = self.logged, other.logged
        return bool(own and before and self.origin == other.origin and own.start == before.end)

    @property
    def is_filler(self) -> bool:
        """Whether it is footage of a question, a scrap of speech, or someone who is waiting to speak."""
        if not (self.file and (own := self.logged)):
            return False
        if self.type != "SOT":
            return own.muted or any(shot.type == "SOT" and shot.take == own.take for shot in self.file.shots)
        # In bytes, since a letter of Chinese says as much as three of English.
        said = own.transcript
        return said is not None and (said.endswith(("?", "？")) or len(said.encode()) < _SHORTEST_QUOTATION)

    @property
    def is_free(self) -> bool:
        return self.file is not None or not self.proof or is_free(self.proof.photo.listing.licence)

    @property
    def size(self) -> tuple[int, int] | None:
        """In the photo's or the video's own pixels."""
        if self.file or not self.proof:
            return self.file.size if self.file else None
        photo = self.proof.photo
        return round(photo.width * self.crop.width), round(photo.height * self.crop.height)

    @property
    def quality(self) -> float:
        """From 0 to 1, where 1 fills a frame without being enlarged. Speech needs no pixels."""
        if self.logged:
            measured, reading = self.logged.quality, self.logged.reading
            return round((measured * reading.quality / 10) ** 0.5, 2) if reading else measured
        if self.type == "SOT" or not self.size:
            return 1
        return round(min(1, min(self.size) / _SHARP_PIXELS), 2)

    @property
    def proves_hop(self) -> bool:
        return self.type != "SOT" and len(self.people) == 2

    @property
    def is_caption(self) -> bool:
        return self.type == "SOT" and not self.file

    @property
    def text(self) -> str:
        """What it is ranked on."""
        return f"{self.description} {self.transcript or ''}".strip()


def standing_chain(view: ChainView, photos: Mapping[str, Photo], threshold: float) -> Chain:
    """A search's chain, on those of its photos that still count. Raises BadInput if a hop has none."""
    judged = judge(view, photos)
    if (left := remaining(judged)) is None:
        raise BadInput("chain_broken", f"{judged.warning} Search again.")
    edges = []
    for hop in left.hops:
        proofs = []
        for shown in hop.photos:
            photo = photos[shown.id]
            faces = photo.verified(threshold)
            # A person's id changes when two records are merged. Where their face is does not.
            boxes = {face.person_id: face.box for face in shown.faces}
            start, end = (
                next((face for face in faces.values() if face.box == boxes.get(person_id)), None)
                for person_id in (hop.from_id, hop.to_id)
            )
            if start and end:
                named = (
                    replace(face, person=replace(face.person, name=name))
                    for face, name in ((start, hop.from_), (end, hop.to))
                )
                proofs.append(Proof(photo, (next(named), next(named))))
        if not proofs:
            message = f"No photo of {hop.from_} with {hop.to} counts as evidence any more. Search again."
            raise BadInput("chain_broken", message)
        edges.append(Edge(proofs[0].faces[0].person, proofs[0].faces[1].person, tuple(proofs)))
    return Chain(tuple(edges))


def shots_of(chain: Chain | None, notes: Mapping[str, Note], footage: Sequence[FootageFile]) -> list[Shot]:
    """`notes` are by photo id. Caption cards stand in where the footage has no speech."""
    shots, quoted = [], not any(shot.type == "SOT" for file in footage for shot in file.shots)
    for hop, edge in enumerate(chain.hops if chain else (), 1):
        for number, proof in enumerate(edge.proofs, 1):
            made = _from_photo(f"h{hop}p{number}", proof, notes.get(proof.photo.id, Note()), quoted=quoted)
            shots += [replace(shot, hop=hop, proof=proof) for shot in made]
    # Shots that rank alike keep this order, so a working set draws on every file and on every type.
    of_files = [list(_from_footage(file)) for file in footage]
    by_type = [_in_turns([[s for s in own if s.type == kind] for own in of_files]) for kind in SHOT_TYPES]
    retaken = _retaken([shot for own in of_files for shot in own if shot.transcript and not shot.is_clip])
    return shots + [replace(shot, retaken=shot.id in retaken) for shot in _in_turns(by_type)]


def _retaken(speech: Sequence[Shot]) -> set[str]:
    """The ids of sentences whose take was done again, and of the few words of apology after each.

    A retake comes soon, or else repeats a whole passage. A lone sentence that comes back later is no retake.
    """
    # Files that have no timecode stay in the order of their names.
    speech = sorted(speech, key=lambda shot: shot.file.first_frame / shot.file.rate if shot.file else 0)
    times = [(s.file.first_frame + s.logged.start) / s.file.rate for s in speech if s.file and s.logged]
    said, retaken = [fold(shot.transcript or "") for shot in speech], set[str]()
    repeats = set(_repeats(said))
    # Latest first, so that each sentence is left with the first of its retakes.
    retakes = {
        first: again
        for first, again in sorted(repeats, reverse=True)
        if (again - first < _MAX_SENTENCES_TO_RESTART and times[again] - times[first] < _LONGEST_BREAK)
        or any((first + step, again + step) in repeats for step in (-2, -1, 1, 2))
    }
    for first, again in retakes.items():
        between = [at for at in range(first + 1, again) if speech[at].origin == speech[first].origin]
        is_apology = sum(len(said[at].split()) for at in between) <= _MAX_WORDS_OF_APOLOGY
        retaken |= {speech[at].id for at in (first, *(between if is_apology else ()))}
    return retaken


def _repeats(said: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The index of each sentence that is said again, with the index of its repeat."""
    words = [text.split() for text in said]
    for index, text in enumerate(said):
        # A take that broke off has only its opening in common with the next.
        opening = text[: max(20, len(text) // 2)]
        again = {
            at
            for at in range(index + 1, min(index + _MAX_SENTENCES_TO_RESTART, len(said)))
            if len(opening) > 10 and fuzz.ratio(opening, said[at][: len(opening)]) >= 88
        }
        if len(words[index]) > 3:
            alike = process.extract(words[index], words[index + 1 :], scorer=fuzz.ratio, score_cutoff=75)
            again |= {index + 1 + at for _, _, at in alike}
        yield from ((index, at) for at in again if len(said[at]) > 0.6 * len(text))


def _in_turns(groups: Sequence[Sequence[Shot]]) -> list[Shot]:
    return [shot for row in zip_longest(*groups) for shot in row if shot]


def _from_footage(file: FootageFile) -> Iterator[Shot]:
    # People name files and folders for what is in them.
    name = " ".join(re.findall(r"[^\W_]+", file.name.rsplit(".", 1)[0]))
    for number, logged in enumerate(file.shots, 1):
        if file.uploaded:
            about = "An audio clip that the user added."
        elif seen := logged.reading:
            subjects = ", ".join(seen.subjects)
            about = f"{seen.description} {seen.shot_size}: {subjects}. {seen.action} File: {name}."
        else:
            kind = (
                "Sound" if not file.size else "Speech" if logged.type == "SOT" else f"A {logged.camera} shot"
            )
            about = f"{kind}. File: {name}."
        yield Shot(
            file.id if file.uploaded else f"{file.id}s{number}",
            logged.type,
            file.seconds_of(logged),
            about,
            transcript=logged.transcript or None,
            file=file,
            logged=logged,
        )


def _from_photo(prefix: str, proof: Proof, note: Note, *, quoted: bool) -> Iterator[Shot]:
    title = " ".join(proof.photo.listing.title.split())
    about = f"{title}. {note.text}".strip(". ")
    a, b = names = tuple(face.person.name for face in proof.faces)
    yield Shot(f"{prefix}-whole", "GV", 3.5, f"The whole photo of {a} and {b}. {about}", people=names)
    both = around([face.box for face in proof.faces])
    yield Shot(f"{prefix}-pair", "CUTAWAY", 2.5, f"Close on {a} and {b}. {about}", crop=both, people=names)
    for side, face in zip(("from", "to"), proof.faces, strict=True):
        name, crop = face.person.name, around([face.box])
        yield Shot(f"{prefix}-{side}", "CUTAWAY", 2, f"Close on {name}. {about}", crop=crop, people=(name,))
    details = [(label, box) for label, box in note.regions.items() if _is_detail(box, proof.photo)]
    for number, (label, box) in enumerate(details[:_MAX_DETAILS], 1):
        yield Shot(
            f"{prefix}-detail{number}", "CUTAWAY", 2, f"A detail: {label}. {about}", crop=around([box])
        )
    if quoted and title and can_draw(title):
        quote = clipped(title, LONGEST_QUOTE)
        seconds = round(1 + len(quote.split()) / _WORDS_READ_PER_SECOND, 1)
        description = "A card that quotes the source's caption."
        yield Shot(f"{prefix}-quote", "SOT", seconds, description, people=names, transcript=quote)


def _is_detail(box: Box, photo: Photo) -> bool:
    """Small, and clear of every recognised face: those are shown with their names, or not singled out."""
    return box.width * box.height <= _LARGEST_DETAIL and not any(
        box.left < face.left + face.width
        and face.left < box.left + box.width
        and box.top < face.top + face.height
        and face.top < box.top + box.height
        for face in (sighting.box for sighting in photo.sightings)
    )


def note_of(values: Sequence[dict[str, Any]]) -> Note:
    """From the annotations of one photo. Only regions that passed their check are used."""
    texts, regions = [], dict[str, Box]()
    for name, value in (leaf for each in values for leaf in _leaves("", each)):
        if isinstance(value, str):
            texts.append(value)
        elif name.endswith(JUSTIFICATION_SUFFIX):
            for box in (region["box"] for region in value["image_regions"] if region["supported"]):
                regions.setdefault(box["label"], Box(box["left"], box["top"], box["width"], box["height"]))
    return Note(" ".join(dict.fromkeys(texts)), regions)


def _leaves(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list):
        for item in value:
            yield from _leaves(name, item)
    elif isinstance(value, dict) and not name.endswith(JUSTIFICATION_SUFFIX):
        for member in value.items():
            yield from _leaves(*member)
    else:
        yield name, value
