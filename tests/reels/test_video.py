"""The frames, and the MP4 as a player would decode it."""

import asyncio
import io
import wave

import av
import numpy as np
import pytest
from PIL import Image

from app.errors import ServiceError
from app.evidence.photos import Box
from app.reels.footage.decoding import Recording, sound, to_image
from app.reels.framing import around, moves
from app.reels.render.canvas import Canvas
from app.reels.render.film import clip_recordings, encode
from app.reels.render.film import pictures as planes
from app.reels.views import FRAME_SIZES
from tests.reels.samples import chain, clip, make

GREEN = (20, 200, 60)


def pictures(reel, size=(300, 200)):
    Image.new("RGB", size, GREEN).save(jpeg := io.BytesIO(), "JPEG")
    return {source.photo_id: jpeg.getvalue() for source in reel.sources}


def glimpses(reel):
    """The same cuts, a few frames each."""
    cuts = [cut.model_copy(update={"start": n / 8, "seconds": 1 / 8}) for n, cut in enumerate(reel.cuts)]
    return reel.model_copy(update={"cuts": tuple(cuts), "seconds": len(cuts) / 8})


def tone():
    with wave.open(file := io.BytesIO(), "wb") as wav:
        wav.setparams((1, 2, 8000, 0, "NONE", ""))
        wav.writeframes((np.sin(np.arange(4000) * 0.4) * 12_000).astype("<i2").tobytes())
    return file.getvalue()


def frames(canvas):
    return (frame.tobytes() for frame in planes(canvas, {}))


async def test_the_mp4_has_the_length_size_colours_and_sound_of_its_edit():
    reel = await make(of=chain(1, 1), seconds=5, footage=[clip(1, 0.5)])
    progress = []

    mp4 = await encode(
        Canvas(reel, "upright", pictures(reel), False),
        clip_recordings(reel, lambda _: tone()),
        progress.append,
    )

    with av.open(io.BytesIO(mp4)) as file:
        first, *others = file.decode(video=0)
    assert (first.width, first.height, first.colorspace, 1 + len(others)) == (720, 1280, 1, 24 * 5)
    assert to_image(first).getpixel((360, 400)) == pytest.approx(GREEN, abs=6)
    assert mp4.index(b"moov") < mp4.index(b"mdat")
    samples, _ = sound(Recording(clip(1, 5).model_copy(update={"uploaded": False}), mp4), 0, 40_000, 8000)
    loud = np.flatnonzero(np.abs(samples) > 0.07) / 8000
    assert (loud[0], loud[-1]) == pytest.approx((1.5, 2.0), abs=0.06)
    assert progress == sorted(progress)
    assert progress[-1] > 0.9


async def test_a_clip_that_does_not_decode_is_a_clear_failure():
    reel = glimpses(await make(of=chain(1, 1), seconds=5, footage=[clip(1, 0.5)]))

    with pytest.raises(ServiceError, match="could not be encoded"):
        await encode(Canvas(reel, "wide", {}, False), clip_recordings(reel, lambda _: b"noise"), print)


async def test_cancelling_stops_the_render():
    reel, progress, begun = await make(seconds=180), [], asyncio.Event()
    task = asyncio.create_task(
        encode(Canvas(reel, "wide", {}, False), {}, lambda s: (progress.append(s), begun.set()))
    )
    await begun.wait()

    task.cancel()
    await asyncio.gather(task, return_exceptions=True)
    await asyncio.get_running_loop().shutdown_default_executor()

    assert max(progress) < 0.5


@pytest.mark.parametrize("embedded", [True, False])
async def test_a_photo_that_is_not_handed_over_is_in_no_frame(embedded):
    reel = glimpses(await make(of=chain(1, 1), seconds=20))

    # Green lowers the red-difference plane, which is the last sixth of a frame.
    reds = (
        frame[len(frame) * 5 // 6 :]
        for frame in frames(Canvas(reel, "wide", pictures(reel) if embedded else {}, False))
    )

    assert any(np.frombuffer(red, np.uint8).min() < 90 for red in reds) == embedded


@pytest.mark.parametrize(("format_", "size"), [("wide", (90, 1600)), ("upright", (1600, 90))])
async def test_odd_photos_and_endless_titles_still_fill_every_frame(format_, size):
    reel = glimpses(await make(of=chain(2, 1, size=size, title="W" * 999), seconds=25))

    sizes = [len(frame) for frame in frames(Canvas(reel, format_, pictures(reel, size), True))]

    assert sizes == [1280 * 720 * 3 // 2] * 3 * len(reel.cuts)


@pytest.mark.parametrize("face", [Box(0, 0, 0.02, 0.03), Box(0.9, 0.85, 0.1, 0.15), Box(0.1, 0.1, 0.8, 0.8)])
def test_a_close_up_keeps_its_face_in_the_frame_and_the_photo_in_shape(face):
    for format_, move in moves((1500, 1000), around([face]), [face], inward=True).items():
        for at in (move.start, move.end):
            width, height = FRAME_SIZES[format_]

            assert at.width * width / (at.height * height) == pytest.approx(1.5, abs=0.01)
            assert 0 < at.left + (face.left + face.width / 2) * at.width < 1
            assert 0 < at.top + (face.top + face.height / 2) * at.height < 1
