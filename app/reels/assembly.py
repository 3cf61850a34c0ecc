"""From picks to an edit. Whatever the roles answered, what leaves here keeps the rules."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from app.common.wording import score
from app.evidence.chains import DISCLAIMER, Chain
from app.evidence.licences import is_free
from app.evidence.photos import Photo, Proof
from app.reels.brief import Brief
from app.reels.footage.log import frame_count
from app.reels.lengths import with_lengths
from app.reels.phrasing import ADDED_FOOTAGE, ADDED_SOUND, clipped, credit, distance
from app.reels.picker import Pick
from app.reels.shots import LONGEST_QUOTE, Shot, moves
from app.reels.views import Beat, Cut, Edit, Excerpt, Label, Portrait, Source


def assemble(brief: Brief, beats: Sequence[Beat], picks: Sequence[Pick], notes: list[str]) -> Edit:
    picks = with_lengths(brief, beats, _completed(brief, beats, picks, notes), notes)
    if brief.chain:
        picks = [pick if pick.shot.size else _illustrated(pick, picks) for pick in picks]
    else:
        picks = list(_covered(picks, brief.shots))
    if brief.footage and not any(pick.shot.file for pick in picks):
        notes.append("None of the footage is in the cut. A longer reel may have room for it.")
    used = {pick.shot.proof.photo.id: pick.shot.proof.photo for pick in picks if pick.shot.proof}
    cuts = _timeline(brief, picks)
    return Edit(
        seconds=round(cuts[-1].start + cuts[-1].seconds, 2),
        people=tuple(_portraits(brief.chain, picks)) if brief.chain else (),
        beats=tuple(beat for beat in beats if any(pick.beat is beat for pick in picks)),
        cuts=tuple(cuts),
        sources=tuple(map(_source, used.values())),
        credits=tuple(dict.fromkeys(credit(photo.listing) for photo in used.values())),
        disclaimer=DISCLAIMER if brief.chain else "",
        frame_rate=brief.rate,
        footage=tuple(file for file in brief.footage if not file.uploaded),
    )


def _completed(brief: Brief, beats: Sequence[Beat], picks: Sequence[Pick], notes: list[str]) -> list[Pick]:
    """With the proof of every hop, every uploaded clip, and the shots that the controls ask for."""
    picks, shots = list(picks), brief.shots
    for hop in range(1, brief.hops + 1):
        if not any(pick.shot.proves_hop and pick.beat.hop == hop for pick in picks):
            beat = next(beat for beat in beats if beat.hop == hop)
            proof = next(shot for shot in shots if shot.hop == hop and shot.proves_hop)
            picks.insert(0, Pick(beat, proof, "Every hop needs a shot of both faces."))
            notes.append("A hop had no shot of both faces, so its best photo was added.")
    clips = [shot for shot in shots if shot.is_clip]
    for index, clip in enumerate(clips):
        if all(pick.shot is not clip for pick in picks):
            picks.append(Pick(beats[index * len(beats) // len(clips)], clip, "The user added it."))
    for shot, place, _ in brief.named:
        if all(pick.shot is not shot for pick in picks):
            beat = beats[{"open": 0, None: len(beats) // 2, "end": -1}[place]]
            picks.append(Pick(beat, shot, "A control asks for it.", place))
    order = {"open": -1, "end": 1}
    return sorted(picks, key=lambda pick: (pick.beat.number, order.get(pick.place or "", 0)))


def _illustrated(sound: Pick, picks: Sequence[Pick]) -> Pick:
    """Sound with no picture is heard over its hop's photo."""
    proofs = (p for p in picks if p.beat.hop == sound.beat.hop and p.shot.proves_hop and not p.is_bookend)
    return replace(sound, shot=replace(sound.shot, proof=next(proofs).shot.proof))


def _covered(picks: Sequence[Pick], shots: Sequence[Shot]) -> Iterator[Pick]:
    """With no chain, sound with no picture is heard over a spare shot, if one is long enough."""
    used = [pick.shot for pick in picks]
    for index, pick in enumerate(picks):
        spares = [s for s in shots if s.type != "SOT" and s not in used and s.seconds >= (pick.seconds or 0)]
        if pick.shot.size or not spares:
            yield pick
            continue
        beside = [other.shot.take for other in picks[max(index - 1, 0) : index + 2]]
        used.append(max(spares, key=lambda shot: shot.quality - 0.5 * (shot.take in beside)))
        yield replace(pick, cover=used[-1])


def _as_shown(chain: Chain, picks: Sequence[Pick]) -> Chain:
    """On the photos in the film alone, so that its scores are those that a viewer has seen."""
    seen = [pick.shot.proof for pick in picks if pick.shot.proves_hop]
    return Chain(tuple(replace(hop, proofs=tuple(p for p in hop.proofs if p in seen)) for hop in chain.hops))


def _timeline(brief: Brief, picks: Sequence[Pick]) -> list[Cut]:
    parts = [(pick.seconds or 0, _shown(pick, position)) for position, pick in enumerate(picks)]
    if brief.chain:
        title, *closing = _cards(brief, _as_shown(brief.chain, picks))
        # The shot that it opens on comes before the title, since it is what a feed shows.
        opening = int(picks[0].place == "open")
        parts = [part for part in (*parts[:opening], title, *parts[opening:], *closing) if part[0]]
    ends = accumulate(seconds for seconds, _ in parts)
    marks = [0, *(round(frame_count(end, brief.rate) / brief.rate, 4) for end in ends)]
    return [
        Cut(start=start, seconds=round(end - start, 4), **fields)
        for start, end, (_, fields) in zip(marks, marks[1:], parts, strict=False)
    ]


def _cards(brief: Brief, chain: Chain) -> list[tuple[float, dict[str, Any]]]:
    timing = brief.timing
    ends = f"{chain.people[0].name} to {chain.people[-1].name}"
    weakest, product = score(chain.bottleneck_confidence), score(chain.cumulative_confidence)
    scores = (
        f"Weakest hop {weakest}, all hops {product}. Rekognition's scores, not odds."
        if brief.hops > 1
        else f"Confidence {weakest}. Rekognition's score, not odds."
    )
    return [
        (timing.title, {"type": "TITLE", "heading": "How many photos apart?", "text": ends}),
        (timing.chain, {"type": "CHAIN", "heading": ends, "text": distance(brief.hops), "credit": scores}),
        (timing.credits, {"type": "CREDITS", "heading": "Photos", "text": DISCLAIMER}),
    ]


def _shown(pick: Pick, position: int) -> dict[str, Any]:
    shot = pick.shot
    fields = {
        "type": shot.type,
        "heading": "" if pick.is_bookend else pick.beat.title,
        "shot_id": shot.id,
        "beat": pick.beat.number,
        "hop": None if pick.is_bookend else pick.beat.hop or None,
        "reason": pick.reason,
        "quality": shot.quality,
        "clip_id": shot.id if shot.is_clip else None,
        "excerpt": _excerpt(shot, pick.seconds or 0, muted=pick.muted),
        "cover": pick.cover and _excerpt(pick.cover, pick.seconds or 0, muted=True),
    }
    if shot.proof:
        fields |= {"photo_id": shot.proof.photo.id, "credit": credit(shot.proof.photo.listing)}
    # A transcript is of the whole shot, so it would say too much of a part.
    if shot.transcript and shot.type == "SOT" and not (shot.file and (shot.size or _is_cut_short(pick))):
        whose = "Added audio, as transcribed by a model" if shot.file else f"Caption: {fields['credit']}"
        return fields | {"text": f"“{clipped(shot.transcript, LONGEST_QUOTE)}”", "credit": whose}
    if shot.proof:
        if shot.file:
            # A viewer would take the voice for that of someone who is named on screen.
            fields["credit"] = f"{ADDED_SOUND}. Photo: {fields['credit']}"
        return fields | _framed(shot, shot.proof, position)
    assert shot.file
    said = f"“{shot.transcript}”" if shot.transcript and shot.size else shot.description
    text = clipped(said, LONGEST_QUOTE) if shot.size else shot.file.name
    return fields | {"text": text, "credit": ADDED_FOOTAGE if pick.beat.hop else ""}


def _is_cut_short(pick: Pick) -> bool:
    return (pick.seconds or 0) < pick.shot.seconds - 0.5


def _excerpt(shot: Shot, seconds: float, *, muted: bool) -> Excerpt | None:
    file, logged = shot.file, shot.logged
    if not file or not logged or file.uploaded:
        return None
    frames = frame_count(seconds, file.rate)
    # A picture is steadiest in its middle, away from the hand on the camera's button.
    start = logged.start + (0 if logged.type == "SOT" else (logged.end - logged.start - frames) // 2)
    return Excerpt(
        shot_id=shot.id,
        file_id=file.id,
        start=start,
        source_in=file.timecode(start),
        source_out=file.timecode(start + frames),
        muted=muted,
    )


def _framed(shot: Shot, proof: Proof, position: int) -> dict[str, Any]:
    photo, faces = proof.photo, [face for face in proof.faces if shot.file or face.person.name in shot.people]
    size, boxes = (photo.width, photo.height), [face.box for face in faces] or [shot.crop]
    return {
        "text": " and ".join(face.person.name for face in faces) or "A detail of the photo",
        "labels": [Label(name=face.person.name, confidence=face.confidence, box=face.box) for face in faces],
        "moves": moves(size, shot.crop, boxes, inward=shot.type == "GV" or position % 2 == 0),
    }


def _portraits(chain: Chain, picks: Sequence[Pick]) -> Iterator[Portrait]:
    """Each person's largest face among the photos used, from a free photo if there is one."""
    for place, person in enumerate(chain.people):
        options = [
            (shot.proof.photo, shot.proof.faces[shot.hop == place])
            for shot in (pick.shot for pick in picks)
            if shot.proof and shot.hop in (place, place + 1)
        ]
        photo, face = max(options, key=lambda o: (is_free(o[0].listing.licence), o[1].box.width * o[0].width))
        yield Portrait(person_id=face.person.id, name=person.name, photo_id=photo.id, box=face.box)


def _source(photo: Photo) -> Source:
    listing = photo.listing
    return Source(
        photo_id=photo.id,
        sha256=photo.sha256,
        title=listing.title,
        page_url=listing.page_url,
        credit=credit(listing),
        licence_url=listing.licence_url,
        free=is_free(listing.licence),
    )
