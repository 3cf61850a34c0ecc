"""People, photos and chains as they are shown, sent and stored."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Literal, Self

from pydantic import Field

from app.common.shapes import Shape
from app.evidence.doubt import corroborates
from app.evidence.graph import DISCLAIMER, Chain, Edge
from app.evidence.people import Person
from app.evidence.photos import LOWEST_THRESHOLD, Box, Photo, Standing

MAX_OTHER_PHOTOS = 4

Check = Literal["screen", "recognition", "cutouts", "scene"]
Verdict = Literal["stands", "weakened", "in_doubt", "broken"]


class PersonView(Shape):
    id: str
    name: str
    wikidata_id: str | None = None
    description: str | None = None

    @classmethod
    def of(cls, person: Person) -> Self:
        return cls(
            id=person.id, name=person.name, wikidata_id=person.wikidata_id, description=person.description
        )


class FaceView(Shape):
    person_id: str
    name: str
    confidence: float
    box: Box


class Withdrawal(Shape):
    """Why a photo does not count as evidence."""

    cause: Literal["rejected", "vetoed", "composite", "withheld"]
    """Only `rejected`, which is someone's word that the photo is wrong, can be undone."""
    reason: str

    @classmethod
    def of(cls, photo: Photo) -> Self | None:
        return None if photo.counts else cls(cause=photo.standing.value, reason=photo.reason)


class PhotoView(Shape):
    id: str
    image_url: str
    """As the source gave it. Untrusted: a page loads the picture from Sameframe instead."""
    page_url: str
    title: str
    source: str
    author: str | None
    licence: str | None
    licence_url: str | None
    thumbnail: bool = False
    """The picture is the search engine's small copy, because the original cannot be downloaded."""
    taken_on: str | None = None
    """When it was taken, as an ISO date or a year. It is only as someone states it, and is not verified."""
    taken_on_source: str | None = None
    """Who states `takenOn`: an image source, such as `commons`, or the metadata of the picture's `file`."""
    supplied: bool = False
    """Someone gave its address before any search found it. Its `query` is the two names that they gave."""
    sha256: str
    """Of the file as it was downloaded from its source."""
    picture_sha256: str | None = None
    """Of the JPEG that Sameframe serves at full size. It is set in a result, if the picture was at hand."""
    width: int
    height: int
    query: str
    """The query that found it."""
    found_at: datetime
    faces: tuple[FaceView, ...]
    checks: tuple[Check, ...]
    """The checks it passed. `scene` is a vision model's, and `cutouts` is the local model's, which finds
    only composites. With neither, no model has looked at it."""
    withdrawn: Withdrawal | None = None
    """Set if the photo no longer counts as evidence."""

    @classmethod
    def of(cls, photo: Photo, threshold: float = LOWEST_THRESHOLD) -> Self:
        faces = sorted(photo.verified(threshold).values(), key=lambda face: face.box.left)
        passed: dict[Check, bool] = {
            "screen": photo.standing is not Standing.COMPOSITE,
            "recognition": bool(faces),
            "cutouts": photo.standing is Standing.PASSED_LOCALLY,
            "scene": photo.standing is Standing.PASSED,
        }
        return cls(
            **vars(photo.listing),
            id=photo.id,
            sha256=photo.sha256,
            width=photo.width,
            height=photo.height,
            query=photo.query,
            found_at=photo.found_at,
            faces=tuple(
                FaceView(person_id=f.person.id, name=f.person.name, confidence=f.confidence, box=f.box)
                for f in faces
            ),
            checks=tuple(check for check, held in passed.items() if held),
            withdrawn=Withdrawal.of(photo),
        )


class HopView(Shape):
    id: str
    """`fromId` and `toId`, joined by a tilde."""
    from_: str = Field(validation_alias="from", serialization_alias="from")
    to: str
    from_id: str
    to_id: str
    confidence: float
    """The lower of the two faces' scores, in the best photo."""
    corroborated: bool
    """It is sure, and a second photo shows both people or a title that is no headline names both."""
    doubt: str | None = None
    """Why it is in doubt. Null if it is sure."""
    photo_count: int
    photo: PhotoView
    other_photos: tuple[PhotoView, ...]

    @property
    def photos(self) -> tuple[PhotoView, ...]:
        return (self.photo, *self.other_photos)

    def faces_in(self, photo: PhotoView) -> list[FaceView]:
        """The faces of this hop's two people in one of its photos."""
        return [face for face in photo.faces if face.person_id in (self.from_id, self.to_id)]

    def confidence_in(self, photo: PhotoView) -> float:
        return min((face.confidence for face in self.faces_in(photo)), default=self.confidence)

    @classmethod
    def of(cls, edge: Edge, threshold: float = LOWEST_THRESHOLD) -> Self:
        best, *others = (PhotoView.of(p.photo, threshold) for p in edge.proofs[: 1 + MAX_OTHER_PHOTOS])
        return cls(
            id=f"{edge.start.id}~{edge.end.id}",
            from_=edge.start.name,
            to=edge.end.name,
            from_id=edge.start.id,
            to_id=edge.end.id,
            confidence=edge.confidence,
            corroborated=is_corroborated(edge.doubt, len(edge.proofs), best.title, (edge.start, edge.end)),
            doubt=edge.doubt and edge.doubt.reason,
            photo_count=len(edge.proofs),
            photo=best,
            other_photos=tuple(others),
        )


def is_corroborated(doubt: object, photo_count: int, title: str, pair: Sequence[Person]) -> bool:
    return not doubt and (photo_count > 1 or corroborates(title, pair))


class ChainView(Shape):
    people: tuple[PersonView, ...]
    hops: tuple[HopView, ...]
    bottleneck_confidence: float
    """The weakest hop's score. It is Rekognition's score, not the odds that the chain is true."""
    cumulative_confidence: float
    """The product of the hops' scores."""
    verdict: Verdict = "stands"
    """How it stands now. `weakened`: a hop's best photo was withdrawn, and another still proves the hop.
    `in_doubt`: a hop that was sure is no longer. `broken`: every photo of a hop was withdrawn."""
    warning: str | None = None
    """What was withdrawn or is in doubt, and why, unless the chain `stands`."""
    disclaimer: str = DISCLAIMER

    @property
    def photos(self) -> tuple[PhotoView, ...]:
        return tuple(photo for hop in self.hops for photo in hop.photos)

    def with_photos(self, change: Callable[[PhotoView], PhotoView]) -> Self:
        """The same chain, with each of its photos changed."""
        hops = tuple(
            hop.model_copy(
                update={"photo": change(hop.photo), "other_photos": tuple(map(change, hop.other_photos))}
            )
            for hop in self.hops
        )
        return self.model_copy(update={"hops": hops})

    def with_picture_hashes(self, hashes: Mapping[str, str]) -> Self:
        """`hashes` is by photo id."""
        return self.with_photos(
            lambda photo: photo.model_copy(update={"picture_sha256": hashes.get(photo.id)})
        )

    @classmethod
    def of(cls, chain: Chain, threshold: float = LOWEST_THRESHOLD) -> Self:
        return cls(
            people=tuple(map(PersonView.of, chain.people)),
            hops=tuple(HopView.of(hop, threshold) for hop in chain.hops),
            bottleneck_confidence=chain.bottleneck_confidence,
            cumulative_confidence=chain.cumulative_confidence,
        )


def best_photos_first(chains: Sequence[ChainView]) -> list[PhotoView]:
    """Each photo of these chains once: the best of every hop, and then the others."""
    photos = [*(hop.photo for c in chains for hop in c.hops), *(p for c in chains for p in c.photos)]
    return list({photo.id: photo for photo in photos}.values())
