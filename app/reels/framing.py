"""Where a photo lies in the frame, and how the camera moves over it."""

from collections.abc import Sequence

from app.evidence.photos import Box
from app.reels.views import FRAME_SIZES, FrameFormat, Move, Placement

WHOLE = Box(0, 0, 1, 1)

# The part of the frame that a crop is fitted into, clear of the lettering.
_STAGES: dict[FrameFormat, Box] = {"wide": Box(0, 0, 1, 0.78), "upright": Box(0, 0.19, 1, 0.5)}
CLEAR: dict[FrameFormat, tuple[float, float]] = {"wide": (0, 0.67), "upright": (0.17, 0.65)}
"""Faces stay between these heights: under the row of portraits, and over their tags and the lettering."""
# Rekognition's box runs from brow to chin. These make room for hair, hats and a name tag.
_BESIDE, _ABOVE, _BELOW = 0.3, 0.42, 0.25
_PUSH = 1.08


def around(faces: Sequence[Box]) -> Box:
    left = max(0, min(face.left - _BESIDE * face.width for face in faces))
    top = max(0, min(face.top - _ABOVE * face.height for face in faces))
    right = min(1, max(face.left + (1 + _BESIDE) * face.width for face in faces))
    bottom = min(1, max(face.top + (1 + _BELOW) * face.height for face in faces))
    return Box(*(round(edge, 4) for edge in (left, top, max(right - left, 0.01), max(bottom - top, 0.01))))


def moves(size: tuple[int, int], crop: Box, faces: Sequence[Box], *, inward: bool) -> dict[FrameFormat, Move]:
    """A slow push towards the faces, or a pull back from them. The MP4 and the player both follow it."""
    found = {}
    brow, chin = min(face.top for face in faces), max(face.top + face.height for face in faces)
    for format_, frame in FRAME_SIZES.items():
        stage = WHOLE if crop == WHOLE and format_ == "wide" else _STAGES[format_]
        highest, lowest = CLEAR[format_]
        tallest = min(stage.height / crop.height, (lowest - stage.top) / max(chin - crop.top, 0.01))
        scale = min(stage.width * frame[0] / (crop.width * size[0]), tallest * frame[1] / size[1])
        width, height = scale * size[0] / frame[0], scale * size[1] / frame[1]
        left = _settle(stage.left + stage.width / 2, crop.left + crop.width / 2, width)
        top = _settle(stage.top + stage.height / 2, crop.top + crop.height / 2, height)
        top = min(max(top, highest - brow * height), lowest - chin * height)
        subject = around(faces)
        x, y = subject.left + subject.width / 2, subject.top + subject.height / 2
        grown = _PUSH - 1
        far = _placement(left, top, width, height)
        near = _placement(left - grown * width * x, top - grown * height * y, width * _PUSH, height * _PUSH)
        found[format_] = Move(start=far, end=near) if inward else Move(start=near, end=far)
    return found


def _settle(stage_middle: float, crop_middle: float, length: float) -> float:
    """Centre the crop on the stage, then slide it so that as much of the frame as can be is photo."""
    low, high = sorted((0, 1 - length))
    return min(max(stage_middle - crop_middle * length, low), high)


def _placement(left: float, top: float, width: float, height: float) -> Placement:
    return Placement(left=round(left, 4), top=round(top, 4), width=round(width, 4), height=round(height, 4))
