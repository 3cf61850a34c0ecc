"""Where the camera puts a photo."""

import pytest

from app.evidence.photos import Box
from app.reels.framing import CLEAR, WHOLE, around, moves


@pytest.mark.parametrize("size", [(1500, 1000), (800, 1400), (3000, 900)])
@pytest.mark.parametrize(
    "face", [Box(0.4, 0, 0.1, 0.15), Box(0.4, 0.4, 0.1, 0.15), Box(0.88, 0.82, 0.11, 0.18)]
)
@pytest.mark.parametrize("close", [False, True])
def test_a_face_anywhere_in_the_photo_stays_clear_of_the_lettering(size, face, close):
    for format_, move in moves(size, around([face]) if close else WHOLE, [face], inward=True).items():
        highest, lowest = CLEAR[format_]
        brow = move.start.top + face.top * move.start.height

        assert highest - 0.001 <= brow < brow + face.height * move.start.height <= lowest + 0.001
