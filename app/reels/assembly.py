"""From picks to an edit. Whatever the roles answered, what leaves here keeps the rules."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

import numpy as np

from app.common.wording import clipped, score
from app.errors import BadInput
from app.evidence.filters import is_free
from app.evidence.graph import DISCLAIMER, Chain
from app.evidence.photos import Photo, Proof
from app.reels.brief import SHORTEST_SHOT, Brief
from app.reels.footage.log import frame_count, text_of
from app.reels.framing import moves
from app.reels.lengths import with_lengths
from app.reels.phrasing import ADDED_FOOTAGE, ADDED_SOUND, credit, distance
from app.reels.picker import Pick
from app.reels.planner import STORY, heuristic_plan
from app.reels.rankers import WordRanker
from app.reels.shots import LONGEST_QUOTE, Shot
from app.reels.verifier import LOWEST_QUALITY, heuristic_review
from app.reels.views import Beat, Cut, Edit, Excerpt, Label, ListedShot, Portrait, Reel, RuleCheck, Source

_CHOOSING = {"seconds", "brief", "pace", "captions", "open_on", "end_on", "leave_out", "holds"}
# In seconds. A speaker is seen for long enough to be known, and for not much longer.
_SHORTEST_IN_VISION, _LONGEST_IN_VISION = 3, 8


def assemble(brief: Brief, beats: Sequence[Beat], picks: Sequence[Pick], notes: list[str]) -> Edit:
    picks = with_lengths(brief, beats, _completed(brief, beats, picks, notes), notes)
    if brief.footage and not any(pick.shot.file for pick in picks):
        notes.append("None of the footage is in the cut. A longer reel may have room for it.")
    if retaken := sum(shot.retaken for shot in brief.material):
        notes.append(f"Sentences left out, as their take was done again: {retaken}. --transcript marks them.")
    return _edit(brief, beats, list(_covered(brief, picks)))


def as_listed(brief: Brief) -> Reel:
    """The user's own cut, with no role asked. Raises BadInput if a line is no shot, or it breaks a rule."""
    beats = heuristic_plan(brief) if brief.chain else [STORY.model_copy(update={"number": 1})]
    picks, hop, lines = [], 1, brief.asked.cut
    for index, line in enumerate(lines):
        shot, cover = _listed(brief, line), _listed(brief, line.cover) if line.cover else None
        if cover and not (shot.file and shot.type == "SOT" and cover.file and cover.size):
            raise BadInput("bad_cut", "Only a picture of footage can be laid over, and only over speech.")
        # A photo that is out of its hop's turn at either end is one to open or end on.
        place = "open" if index == 0 and shot.hop not in (None, 1) else None
        place = "end" if index == len(lines) - 1 and shot.hop not in (None, brief.hops) else place
        hop = hop if place else shot.hop or hop
        seconds = frame_count(line.seconds, brief.rate) / brief.rate
        muted, over = bool(shot.logged and shot.logged.muted), min(cover.seconds, seconds) if cover else None
        picks.append(Pick(beats[hop - 1], shot, "The user listed it.", place, seconds, muted, cover, over))
    hops = [pick.beat.hop for pick in picks if not pick.place]
    proved = {pick.beat.hop for pick in picks if pick.shot.proves_hop and not pick.place}
    if len(proved) < brief.hops or hops != sorted(hops):
        raise BadInput("bad_cut", "A chain's cut must show every hop in order, with a shot of both faces.")
    edit = _edit(brief, beats, picks)
    report = heuristic_review(edit, list(_whole_sentences(picks)))
    unused = brief.asked.model_dump(include=_CHOOSING, exclude_defaults=True)
    unmet = [f"The cut lists the shots, so this was not used: {', '.join(unused)}."] * bool(unused)
    return Reel(**dict(edit), report=report, planned_by="heuristic", ranked_by="words", unmet=unmet)


def _listed(brief: Brief, line: ListedShot) -> Shot:
    """A line may start and end anywhere in its file. It is described by the shot that it overlaps most."""
    if own := [shot for shot in brief.material if shot.id == line.source and (shot.is_clip or not shot.file)]:
        return own[0]
    file = next((file for file in brief.footage if file.id == line.source), None)
    if not file or (end := line.start + frame_count(line.seconds, file.rate)) > file.frames:
        raise BadInput("bad_cut", f"The cut lists “{line.source}”, and this reel has no such shot.")
    shots = [(shot, shot.logged) for shot in brief.material if shot.origin == file.id and shot.logged]
    nearest, logged = max(shots, key=lambda s: min(s[1].end, end) - max(s[1].start, line.start))
    within = [each for _, each in shots if each.start < end and line.start < each.end]
    kind = line.type if file.size else "SOT"
    # Words that were left as they were follow the timecodes.
    is_corrected = line.words not in ("", *(each.transcript for each in within if each.words))
    said = line.words if is_corrected else text_of(file.words_in(line.start, end))
    muted = kind != "SOT" and any(each.muted or each.type == "SOT" for each in within)
    part = logged.model_copy(update={"type": kind, "start": line.start, "end": end, "muted": muted})
    return replace(nearest, type=kind, seconds=line.seconds, transcript=said * (kind == "SOT"), logged=part)


def _whole_sentences(picks: Sequence[Pick]) -> Iterator[RuleCheck]:
    """The user may cut where they like, and is told if that is in the middle of a sentence."""
    heard = [(p.shot.file, p.shot.logged) for p in picks if p.shot.file and p.shot.logged and not p.muted]
    spans = [(s.words[0].start, s.words[-1].end, own) for file, own in heard for s in file.shots if s.words]
    if spans:
        inside = (first < edge < last for first, last, own in spans for edge in (own.start, own.end))
        yield RuleCheck(name="Speech is cut only between sentences", passed=not any(inside))


def _edit(brief: Brief, beats: Sequence[Beat], picks: Sequence[Pick]) -> Edit:
    if brief.chain:
        picks = [pick if pick.shot.size else _illustrated(pick, picks) for pick in picks]
    used = {pick.shot.proof.photo.id: pick.shot.proof.photo for pick in picks if pick.shot.proof}
    cuts, sources = _timeline(brief, picks), tuple(map(_source, used.values()))
    return Edit(
        seconds=round(cuts[-1].start + cuts[-1].seconds, 2),
        people=tuple(_portraits(brief.chain, picks)) if brief.chain else (),
        beats=tuple(beat for beat in beats if any(pick.beat is beat for pick in picks)),
        cuts=tuple(cuts),
        sources=sources,
        credits=tuple(dict.fromkeys(source.credit for source in sources)),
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


def _covered(brief: Brief, picks: Sequence[Pick]) -> Iterator[Pick]:
    """Lays spare pictures over sound that has none, over long speech, and before a jump within one take."""
    shots, seen = [pick.shot for pick in picks], 0.0
    spares = [s for s in brief.shots if s.file and s.type != "SOT" and s not in shots and not s.is_filler]
    for index, pick in enumerate(picks):
        shot, seconds, wanted = pick.shot, pick.seconds or 0, 0.0
        seen = seconds + seen * (index > 0 and shots[index - 1].take == shot.take)
        jumps = any(s.take == shot.take and not s.follows(shot) for s in shots[index + 1 : index + 2])
        if shot.type == "SOT" and shot.file and not shot.size:
            wanted = 0 if brief.chain else seconds
        elif shot.type == "SOT" and shot.file and (jumps or seen > _LONGEST_IN_VISION):
            wanted = min(max(seen - _SHORTEST_IN_VISION, SHORTEST_SHOT), seconds)
        usable = [s for s in spares if s.quality >= LOWEST_QUALITY and s.seconds >= SHORTEST_SHOT]
        if wanted and usable:
            matches = WordRanker().scores(shot.transcript or "", [spare.text for spare in usable])
            merits = 2 * np.array(matches) + [s.quality + 3 * min(s.seconds / wanted, 1) for s in usable]
            spares.remove(cover := usable[np.argmax(merits)])
            frames, seen = int(min(wanted, cover.seconds) * brief.rate + 1e-6), 0
            pick = replace(pick, cover=cover, cover_seconds=frames / brief.rate)
        yield pick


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
        "cover": pick.cover and _excerpt(pick.cover, pick.cover_seconds or pick.seconds or 0, muted=True),
        "cover_seconds": pick.cover_seconds,
        "said": shot.transcript
        if shot.file and shot.transcript and not (pick.muted or _is_cut_short(pick))
        else "",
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
    logged = pick.shot.logged
    return not (logged and logged.words) and (pick.seconds or 0) < pick.shot.seconds - 0.7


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
        focus=logged.focus,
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
    licensed = {"credit": credit(photo.listing), "free": is_free(photo.listing.licence)}
    return Source(**vars(photo.listing), **licensed, photo_id=photo.id, sha256=photo.sha256)
