"""The edit list: a finished reel as data. It names photos and files, and holds none."""

from typing import Literal

from app.common.shapes import Shape
from app.evidence.chains import DISCLAIMER
from app.evidence.photos import Box
from app.reels.footage.log import STILLS_RATE, FootageFile, ShotType
from app.reels.framing import Format, Move

Maker = Literal["model", "heuristic"]


class Beat(Shape):
    number: int
    hop: int
    """From 1, or 0 in a cut of footage alone."""
    title: str
    """Shown on screen, over a photo."""
    description: str
    seconds: float
    """As planned. The cuts have the final timing."""
    shot_types: tuple[ShotType, ...]
    requirements: tuple[str, ...] = ()


class Label(Shape):
    """A verified face, boxed and named."""

    name: str
    confidence: float
    box: Box


class Excerpt(Shape):
    """The part of a file that a cut plays."""

    shot_id: str
    file_id: str
    start: int
    """In frames at the file's rate, from its first."""
    source_in: str
    source_out: str
    muted: bool


class Cut(Shape):
    """One stretch of the film: a shot, or one of the cards that frame the shots."""

    type: Literal[ShotType, "TITLE", "CHAIN", "CREDITS"]
    start: float
    seconds: float
    heading: str
    """The small line: the beat's title."""
    text: str
    """The large line: names, or a quotation."""
    credit: str = ""
    shot_id: str | None = None
    beat: int | None = None
    hop: int | None = None
    reason: str = ""
    """Why the picker took it."""
    photo_id: str | None = None
    clip_id: str | None = None
    quality: float | None = None
    labels: tuple[Label, ...] = ()
    moves: dict[Format, Move] | None = None
    excerpt: Excerpt | None = None
    """Set for footage. An uploaded clip has `clipId` in its place."""
    cover: Excerpt | None = None
    """The picture that plays over sound which has none, in a cut of footage alone."""


class Portrait(Shape):
    """Someone in the chain, and where their face is taken from."""

    person_id: str
    name: str
    photo_id: str
    box: Box


class Source(Shape):
    photo_id: str
    sha256: str
    title: str
    page_url: str
    credit: str
    licence_url: str | None
    free: bool
    """Whether an MP4 embeds it without the user stating that they hold the rights."""


class Scores(Shape):
    """A model's opinion, from 1 to 10."""

    narrative_flow: int
    brief_compliance: int
    technical_quality: int
    broadcast_standards: int


class RuleCheck(Shape):
    name: str
    passed: bool


class Report(Shape):
    by: Maker
    approved: bool
    """From the heuristic, it means only that every check passed."""
    scores: Scores | None = None
    """Null from the heuristic, which has no opinions."""
    strengths: tuple[str, ...] = ()
    issues: tuple[str, ...] = ()
    recommendations: tuple[str, ...] = ()
    checks: tuple[RuleCheck, ...] = ()
    """What code checked, whoever reviewed the cut."""


class Edit(Shape):
    seconds: float
    people: tuple[Portrait, ...]
    beats: tuple[Beat, ...]
    cuts: tuple[Cut, ...]
    sources: tuple[Source, ...]
    """Every photo that is seen or quoted."""
    credits: tuple[str, ...]
    disclaimer: str = DISCLAIMER
    """Empty in a cut of footage alone, which shows no chain."""
    frame_rate: float = STILLS_RATE
    footage: tuple[FootageFile, ...] = ()
    """The log of all the footage that there was to choose from."""

    def unfree(self, rights_held: bool) -> tuple[str, ...]:
        """The ids of the photos that no file may embed."""
        return tuple(source.photo_id for source in self.sources if not source.free and not rights_held)


class Reel(Edit):
    """An edit, with the story of how it was made."""

    report: Report
    first_report: Report | None = None
    """The report on the first cut, if that was rejected and this is the revision."""
    planned_by: Maker
    ranked_by: Literal["meaning", "words"]
    notes: tuple[str, ...] = ()
    """What code changed or fell back on, and why."""
    unmet: tuple[str, ...] = ()
    """Each part of the brief or the controls that was not followed."""
    format: Format | None = None
    """The shape that it was asked for in. `asked.format` has any later choice."""
