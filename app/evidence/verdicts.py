"""How a chain that was found earlier stands now. Whatever shows or exports one asks `judge`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from app.common.wording import count, score
from app.evidence.doubt import weigh
from app.evidence.graph import cumulative_confidence
from app.evidence.identity import Identities
from app.evidence.people import Person
from app.evidence.photos import Photo, Proof, Standing
from app.evidence.views import ChainView, HopView, PhotoView, Verdict, Withdrawal, is_corroborated

_PASSED = {Standing.PASSED_LOCALLY: ("cutouts",), Standing.PASSED: ("scene",)}
_FAILED = {Standing.COMPOSITE: ("screen", "cutouts"), Standing.VETOED: ("cutouts", "scene")}
_DELETED = Withdrawal(cause="withheld", reason="It is no longer on this server.")


def photo_ids(chains: Iterable[ChainView]) -> set[str]:
    """The photos that `judge` needs for these chains."""
    return {photo.id for chain in chains for photo in chain.photos}


def judge(chain: ChainView, photos: Mapping[str, Photo], doubts: Mapping[str, str] = {}) -> ChainView:
    """The chain as it was found, marked with what is known of its photos now.

    `photos` is by id, as the search's owner sees them. `doubts` has the hops that were sure and are no
    longer, by id. The people, the order of the photos and the scores do not change. `remaining` gives the
    chain without its withdrawn photos.
    """
    marked = chain.with_photos(lambda view: _judge_photo(view, photos.get(view.id)))
    hops = tuple(_changed(hop, doubt=doubts.get(hop.id, hop.doubt)) for hop in marked.hops)
    warnings = [_warning(hop) for hop in hops if hop.photo.withdrawn or hop.id in doubts]
    verdict: Verdict = "in_doubt" if doubts else "weakened" if warnings else "stands"
    if not all(map(remaining_hop, hops)):
        verdict = "broken"
    return chain.model_copy(update={"hops": hops, "verdict": verdict, "warning": " ".join(warnings) or None})


def doubts_now(
    chain: ChainView,
    photos: Mapping[str, Photo],
    named: Sequence[Person],
    have_companions: Callable[[str, str], bool],
) -> dict[str, str]:
    """Why each hop of a found chain is in doubt today, by its id. `named` are the people the user named.

    `have_companions` is asked about two people by their ids in `photos`.
    """
    identities, doubts = Identities(named), {}
    identities.meet(sighting.person for photo in photos.values() for sighting in photo.sightings)
    for hop in chain.hops:
        proofs, stored_ids = [], []
        for stored in (photos[view.id] for view in hop.photos if view.id in photos):
            photo = identities.apply(stored)
            # By name too, since an id may have been merged into another.
            faces = [
                face
                for face in photo.verified().values()
                if face.person.id in (hop.from_id, hop.to_id) or face.person.name in (hop.from_, hop.to)
            ]
            if len(faces) == 2:
                proofs.append(Proof(photo, (faces[0], faces[1])))
                stored_ids = [stored.sightings[photo.sightings.index(face)].person.id for face in faces]
        if proofs and (doubt := weigh(proofs, partial(have_companions, *stored_ids))[1]):
            doubts[hop.id] = doubt.reason
    return doubts


def remaining(judged: ChainView) -> ChainView | None:
    """A judged chain on the photos that still count, with their scores. None if it is broken."""
    hops = tuple(filter(None, map(remaining_hop, judged.hops)))
    if len(hops) < len(judged.hops):
        return None
    scores = [hop.confidence for hop in hops]
    return judged.model_copy(
        update={
            "hops": hops,
            "bottleneck_confidence": min(scores),
            "cumulative_confidence": cumulative_confidence(scores),
        }
    )


def as_it_stands(judged: ChainView) -> ChainView:
    """What to show of a judged chain. Unlike `remaining`, it keeps the withdrawn photos, after the others."""
    hops = []
    for hop in judged.hops:
        if left := remaining_hop(hop):
            withdrawn = (photo for photo in hop.photos if photo.withdrawn)
            hop = left.model_copy(update={"other_photos": (*left.other_photos, *withdrawn)})
        hops.append(hop)
    return (remaining(judged) or judged).model_copy(update={"hops": tuple(hops)})


def remaining_hop(judged: HopView) -> HopView | None:
    """A hop of a judged chain on the photos that still count. None if there is none."""
    counting = [photo for photo in judged.photos if not photo.withdrawn]
    if len(counting) in (0, len(judged.photos)):
        return judged if counting else None
    best, *others = counting
    left = judged.photo_count - len(judged.photos) + len(counting)
    return _changed(
        judged,
        photo=best,
        other_photos=tuple(others),
        photo_count=left,
        confidence=judged.confidence_in(best),
    )


def headline(judged: ChainView) -> str:
    """The verdict in a few words. A chain's length is only an upper bound, and this says so."""
    if judged.verdict == "in_doubt":
        return "A hop of this chain is now in doubt"
    if causes := {hop.photo.withdrawn.cause for hop in judged.hops if hop.photo.withdrawn}:
        lost = f"A photo in this chain was {'marked wrong' if causes == {'rejected'} else 'withdrawn'}"
        return lost if judged.verdict == "broken" else f"{lost}; another takes its place"
    linked = f"Linked in {count(len(judged.hops), 'photo')}"
    return linked if len(judged.hops) == 1 else f"{linked}; a shorter chain may exist"


def _judge_photo(view: PhotoView, photo: Photo | None) -> PhotoView:
    if photo is None:
        return view.model_copy(update={"withdrawn": _DELETED})
    checks = dict.fromkeys((*view.checks, *_PASSED.get(photo.standing, ())))
    passed = tuple(check for check in checks if check not in _FAILED.get(photo.standing, ()))
    return view.model_copy(update={"withdrawn": Withdrawal.of(photo), "checks": passed})


def _changed(hop: HopView, **changes: object) -> HopView:
    hop = hop.model_copy(update=changes)
    pair = Person(hop.from_), Person(hop.to)
    corroborated = is_corroborated(hop.doubt, hop.photo_count, hop.photo.title, pair)
    return hop.model_copy(update={"corroborated": corroborated})


def _warning(hop: HopView) -> str:
    if not (withdrawal := hop.photo.withdrawn):
        return f"The hop from {hop.from_} to {hop.to} is in doubt. {hop.doubt}"
    lost = f"The photo of {hop.from_} with {hop.to} no longer counts as evidence. {withdrawal.reason}"
    if not (left := remaining_hop(hop)):
        return f"{lost} No other photo in this result proves that hop."
    if hop.doubt:
        return f"{lost} Another photo shows both, but it is in doubt. {hop.doubt}"
    return f"{lost} Another photo still proves that hop, with a score of {score(left.confidence)}."
