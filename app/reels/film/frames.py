"""An edit as a run of frames."""

from collections.abc import Callable, Iterator

from app.reels.edit import Cut
from app.reels.film.camera import Camera
from app.reels.film.canvas import Studio
from app.reels.film.cards import CARDS, placard
from app.reels.film.planes import Planes

FRAMES_PER_SECOND = 24

_DISSOLVE_FRAMES = 6
_BUILD_SHARE = 0.3


def frame_count(seconds: float) -> int:
    return round(seconds * FRAMES_PER_SECOND)


def frames(studio: Studio) -> Iterator[bytes]:
    """Raw YUV 4:2:0. Only one cut's pictures are in memory at a time. Blocks."""
    outgoing, pixels = None, b""
    shown: Planes | None = None
    for cut in studio.edit.cuts:
        view = _view(studio, cut)
        count = frame_count(cut.start + cut.seconds) - frame_count(cut.start)
        for index in range(count):
            frame = view(index / count)
            if outgoing and index < _DISSOLVE_FRAMES:
                frame = outgoing.dissolved(frame, (index + 1) / (_DISSOLVE_FRAMES + 1))
            if frame is not shown:
                shown, pixels = frame, frame.tobytes()
            yield pixels
        outgoing = shown


def _view(studio: Studio, cut: Cut) -> Callable[[float], Planes]:
    """How the cut looks, from progress 0 to 1."""
    if cut.moves and (picture := studio.picture(cut.photo_id)):
        return Camera(studio, cut, picture, cut.moves[studio.format]).frame
    stages = []
    for stage in (placard if cut.moves else CARDS[cut.type])(studio, cut):
        studio.mark(stage)
        stages.append(Planes.of(stage))
    return lambda progress: stages[min(int(progress / _BUILD_SHARE * len(stages)), len(stages) - 1)]
