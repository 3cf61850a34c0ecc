"""What callers send and get back. The edit list is a finished reel as data: it names photos and files."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints, field_validator

from app.annotations.files import MAX_FILES as MAX_MEDIA
from app.budget import Dollars
from app.common.shapes import Event, Shape
from app.evidence.graph import DISCLAIMER
from app.evidence.photos import Box
from app.jobs.views import JobView, NewJob
from app.reels.footage.log import MAX_FILES, MAX_SECONDS, STILLS_RATE, FootageFile, ShotType

FrameFormat = Literal["wide", "upright"]
FRAME_SIZES: dict[FrameFormat, tuple[int, int]] = {"wide": (1280, 720), "upright": (720, 1280)}
_Score = Annotated[int, Field(ge=1, le=10)]
Maker = Literal["model", "heuristic"]

LONGEST_BRIEF = 1000
MAX_CLIPS = 4
USUAL_LLM_CALLS = 24
"""Enough for the clips, and for a cut of the most beats and its revision."""
MAX_READING_CALLS = 50
"""For one run of the command. Each is a job, and the usual hourly limit must leave one for the reel."""

Pace = Literal["fast", "normal", "calm"]
_ShotName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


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


class Placement(Shape):
    """The whole photo's rectangle, in fractions of the frame. It may reach outside the frame."""

    left: float
    top: float
    width: float
    height: float


class Move(Shape):
    start: Placement
    end: Placement


class Excerpt(Shape):
    """The part of a file that a cut plays."""

    shot_id: str
    file_id: str
    start: int
    """In frames at the file's rate, from its first."""
    source_in: str
    source_out: str
    muted: bool
    focus: float = 0.5
    """Where across the picture an upright frame is centred."""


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
    moves: dict[FrameFormat, Move] | None = None
    excerpt: Excerpt | None = None
    """Set for footage. An uploaded clip has `clipId` in its place."""
    cover: Excerpt | None = None
    """A picture that is laid over speech, and ends with it."""
    cover_seconds: float | None = None
    """Null if it covers all of the cut."""
    said: str = ""
    """The words that are heard, as transcribed."""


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

    narrative_flow: _Score
    brief_compliance: _Score
    technical_quality: _Score
    broadcast_standards: _Score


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
    format: FrameFormat | None = None
    """The shape that it was asked for in. `asked.format` has any later choice."""


class ProgressEvent(Event):
    name = "progress"

    text: str
    share: float | None = None
    """How much of a video is done, from 0 to 1."""


class ListedShot(Shape):
    """A line of a cut that the user has changed."""

    type: ShotType
    source: _ShotName
    """The id of a file of footage, or of a photo's shot."""
    start: int = Field(default=0, ge=0)
    """In frames of that file."""
    seconds: float = Field(ge=0.04, le=600)
    words: Annotated[str, StringConstraints(max_length=2000)] = ""
    """For its subtitles, in place of the transcript."""
    cover: "ListedShot | None" = None


class ReelOptions(Shape):
    seconds: float | None = Field(default=None, strict=True, allow_inf_nan=False)
    """From 5 to 180, and long enough for the chain. Null takes the brief's, or one that suits."""
    brief: Annotated[str, StringConstraints(strip_whitespace=True, max_length=LONGEST_BRIEF)] = ""
    """What it should be about, for the model. With none, its words only rank the shots."""
    format: FrameFormat | None = None
    """The shape in which it is played and saved."""
    pace: Pace = "normal"
    playful: bool = False
    """Cheerful titles, and slightly shorter shots."""
    captions: bool = True
    """Whether a card may quote a photo's caption."""
    open_on: _ShotName | None = None
    """The first shot: its id, or words that are all in its description, such as someone's name."""
    end_on: _ShotName | None = None
    leave_out: tuple[_ShotName, ...] = Field(default=(), max_length=200)
    """Ids or words, as for `openOn`. Every shot that has the words is left out."""
    holds: dict[_ShotName, Annotated[float, Field(ge=1.5, le=180)]] = Field(default={}, max_length=20)
    """Seconds for a hop, by its number from 1, or for a shot of footage, by its id or words."""
    cut: tuple[ListedShot, ...] = Field(default=(), max_length=1000)
    """The shots to play, in order. The roles and the controls that choose shots are then not used."""
    upload_id: Annotated[str, StringConstraints(min_length=1, max_length=100)] | None = None
    """Audio clips to put in, from `POST /api/reels/clips`."""
    llm_calls: int | None = Field(default=None, ge=0, strict=True)
    """The budget, 24 unless this server allows fewer. With 0 the heuristics do it all."""
    usd: Dollars | None = None
    """The most dollars to spend. The heuristics do what this does not cover."""
    order_id: Annotated[str, StringConstraints(max_length=100)] | None = None
    """Your own label, which comes back in `asked`. The page uses it to find a message's reel again."""


class NewShape(Shape):
    format: FrameFormat


class ShotView(Shape):
    id: str
    type: ShotType
    hop: int | None
    photo_id: str | None
    people: tuple[str, ...]
    description: str


class NewReel(ReelOptions, NewJob):
    pass


class NewCut(NewReel):
    """A reel with footage in it. `sameframe reel --footage` sends this, and keeps the files."""

    search_id: Annotated[str, StringConstraints(min_length=1, max_length=100)] | None = None
    """A found search, whose photos join the footage."""
    footage: list[FootageFile] = Field(min_length=1, max_length=MAX_FILES)

    @field_validator("footage")
    @classmethod
    def _is_a_log(cls, files: list[FootageFile]) -> list[FootageFile]:
        if len({file.id for file in files}) < len(files) or any(f.uploaded or "clip" in f.id for f in files):
            raise ValueError("each file needs an id of its own, and none may be an uploaded clip")
        if sum(file.seconds for file in files) > 2 * MAX_SECONDS:
            raise ValueError("there is too much footage")
        return files


class ReadingCall(Shape):
    """What one call would send to the model."""

    pictures: int = Field(ge=0, le=MAX_MEDIA)


class NewFootageQuote(Shape):
    cut: NewCut
    """It is refused here if it would be refused later."""
    calls: list[ReadingCall] = Field(max_length=MAX_READING_CALLS)


class FootageQuote(Shape):
    model: str | None
    """Null if no model that sees is set."""
    most_usd: float
    """An upper bound at list prices, with one retry of every call."""


class ReelRequest(Shape):
    asked: ReelOptions
    seconds: float
    evidence_owner: str
    """Whose rejections of photos apply: the search's owner's."""
    footage: tuple[FootageFile, ...] = ()


class ReelView(JobView):
    search_id: str | None
    """Null for the reader of a shared link, and for a cut of footage alone."""
    asked: ReelOptions
    seconds: float
    """The length that it is cut to."""
    reel: Reel | None
    """The edit list. Set when the status is `done`, but null in a list."""
    outdated: bool
    """One of its photos no longer counts as evidence, so it has no edit list and no video. Make another."""
    video_available: bool
    """Whether this server can make its MP4. It cannot for a reel with footage, which it does not have."""
    timeline_available: bool
    """The same for `timeline.zip`, which also needs the `video` extra."""
    llm_calls: int
    """Its budget."""


class VideoOptions(Shape):
    format: FrameFormat = "wide"
    """1280 by 720, or 720 by 1280. If it is left out, the reel's own shape is used."""
    rights_held: bool = Field(default=False, strict=True)
    """Your statement that you may republish every photo. Without it, only free ones are embedded."""


class NewVideo(VideoOptions, NewJob):
    pass


class VideoRequest(VideoOptions):
    reel_id: str


class VideoFile(Shape):
    size: int
    """In bytes."""
    left_out: tuple[str, ...]
    """The photos that are not freely licensed, by id. A card with the credit stands in for each."""


class VideoView(JobView):
    reel_id: str
    format: FrameFormat
    rights_held: bool
    file: VideoFile | None
    """Set when the status is `done`. The file is kept for a day."""
