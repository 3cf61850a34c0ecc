"""What the tools return: the API's replies, cut down to what an agent needs."""

from typing import Self

from pydantic import Field

from app.chains.views import SearchView, StoredChains
from app.common.shapes import Shape
from app.evidence.graph import DISCLAIMER
from app.evidence.verdicts import remaining
from app.evidence.views import ChainView, PhotoView
from app.jobs.views import JobView
from app.surveys.views import Companions

_MOST_CHAINS = 5
_MOST_COMPANIONS = 25
_LONGEST_TITLE = 160


class Person(Shape):
    id: str
    name: str
    untrusted_description: str | None


class People(Shape):
    people: list[Person]


class Photo(Shape):
    id: str
    source_url: str
    untrusted_title: str
    untrusted_credit: str
    scene_checked: bool
    """Whether a model has checked that it is not pasted together."""

    @classmethod
    def of(cls, photo: PhotoView) -> Self:
        return cls(
            id=photo.id,
            source_url=photo.page_url or photo.image_url,
            untrusted_title=photo.title[:_LONGEST_TITLE],
            untrusted_credit=", ".join(filter(None, (photo.author, photo.licence)))[:_LONGEST_TITLE],
            scene_checked="scene" in photo.checks or "cutouts" in photo.checks,
        )


class Hop(Shape):
    from_: str = Field(validation_alias="from", serialization_alias="from")
    to: str
    confidence: float
    """Rekognition's score, not the odds that the hop is true."""
    photo: Photo


class Companion(Shape):
    id: str
    name: str
    seen_with: list[str]


class Result(Shape):
    message: str
    disclaimer: str = DISCLAIMER


class ShownPhoto(Result):
    photo: Photo

    @classmethod
    def of(cls, photo: PhotoView, notice: str | None) -> Self:
        faces = "; ".join(f"{face.name} ({face.confidence:g})" for face in photo.faces)
        withdrawn = f"It no longer counts as evidence. {photo.withdrawn.reason}" if photo.withdrawn else None
        message = sentences(f"From left to right, Rekognition recognised: {faces}.", withdrawn, notice)
        return cls(message=message, photo=Photo.of(photo))


class Chains(Result):
    chains: list[list[Hop]]

    @classmethod
    def of(cls, stored: StoredChains) -> Self:
        shown, total = stored.chains[:_MOST_CHAINS], f"{stored.total}{' or more' * stored.truncated}"
        message = f"Showing {len(shown)} of the {total} shortest stored chains. A shorter one may exist."
        if not shown:
            message = (
                "No chain is stored. That does not mean that there is none: find_chain can look for one."
            )
        return cls(message=sentences(message, stored.notice), chains=map(_hops, shown))


class Job(Result):
    id: str
    status: str
    spent_usd: float
    chain: list[Hop] | None = None
    """Only for a search whose chain is sure."""
    companions: list[Companion] | None = None
    """Only for a survey that has ended. Those who connect the most of its list come first."""

    @classmethod
    def of(cls, job: JobView, *said: str | None, **found: object) -> Self:
        if not job.ended:
            said = (f"It is still {job.status}. Call get_job with this id to wait for it.",)
        failure = (job.error.message, job.error.remedy) if job.error else ()
        message = sentences(*said, *failure, job.notice)
        return cls(id=job.id, status=job.status, spent_usd=job.spent.usd, message=message, **found)

    @classmethod
    def of_search(cls, search: SearchView) -> Self:
        chain = search.chain and search.verdict != "in_doubt" and remaining(search.chain)
        more = "Calling find_chain again goes on from here, and pays for nothing twice."
        said = (
            f"{search.person_a.name} to {search.person_b.name}: {search.outcome}.",
            search.chain.warning if search.chain else search.summary,
            more if search.stop_reason == "budget" else None,
        )
        return cls.of(search, *said, chain=_hops(chain) if chain else None)

    @classmethod
    def of_survey(cls, survey: Companions) -> Self:
        names = {person.id: person.name for person in survey.people}
        sure = [each for each in survey.companions if each.seen_with]
        shown = [
            Companion(id=each.person.id, name=each.person.name, seen_with=map(names.get, each.seen_with))
            for each in sure[:_MOST_COMPANIONS]
        ]
        said = (
            f"Showing {len(shown)} of the {len(sure)} people found, and none who is in doubt.",
            "list_stored_chains gives the photo of any pair, with its source.",
            f"Everyone is at /surveys/{survey.id} in `sameframe serve`.",
        )
        return cls.of(survey, *said, companions=shown)


def _hops(chain: ChainView) -> list[Hop]:
    return [Hop(from_=h.from_, to=h.to, confidence=h.confidence, photo=Photo.of(h.photo)) for h in chain.hops]


def sentences(*parts: str | None) -> str:
    return " ".join(filter(None, parts))
