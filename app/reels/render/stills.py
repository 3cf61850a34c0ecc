"""The cuts that are drawn: a photo under a moving camera, and the cards that are mostly words."""

import math
from collections.abc import Callable, Iterator

from PIL import Image, ImageDraw

from app.common.wording import score
from app.drawing import AMBER, FILM, GREY, SIDE_A, SIDE_B, WHITE, font, shorten
from app.reels.phrasing import MADE_WITH
from app.reels.render.canvas import Canvas, Overlay, Paragraph, Planes, pill, stack, tag, tag_size
from app.reels.views import Cut, Label, Move, Placement

_BUILD_SHARE = 0.3
_NOT_FREE = "This photo is not freely licensed, so it is not shown here."
_Rectangle = tuple[float, float, float, float]


def drawn(canvas: Canvas, cut: Cut) -> Callable[[float], Planes]:
    """How a photo or a card looks, from progress 0 to 1."""
    if cut.moves and (picture := canvas.picture(cut.photo_id)):
        return _Camera(canvas, cut, picture, cut.moves[canvas.format]).frame
    stages = []
    for stage in _CARDS.get(cut.type, _quotation)(canvas, cut):
        canvas.mark(stage)
        stages.append(Planes.of(stage))
    return lambda progress: stages[min(int(progress / _BUILD_SHARE * len(stages)), len(stages) - 1)]


class _Camera:
    """All that moves is drawn once, on a plate. Each frame is then one resize and two small pastes."""

    def __init__(self, canvas: Canvas, cut: Cut, picture: Image.Image, move: Move) -> None:
        self._size = width, height = canvas.size
        self._move = move
        self._far, near = sorted((move.start, move.end), key=lambda placement: placement.width)
        # The near view lies within the far one, so the plate is the far view at the near one's scale.
        zoom = near.width / self._far.width
        size = (2 * round(width * zoom / 2), 2 * round(height * zoom / 2))
        self._plate = canvas.backdrop(cut.photo_id, 0.55, size)
        self._lay(picture)
        for label in cut.labels:
            self._box(label)
        if cut.labels:
            self._name(cut)
        self._planes, self._overlay = Planes.of(self._plate), Overlay(_overlay(canvas, cut))

    def frame(self, progress: float) -> Planes:
        now, far = _between(self._move, progress), self._far
        share = far.width / now.width
        left, top = max(far.left - now.left * share, 0), max(far.top - now.top * share, 0)
        frame = self._planes.view((left, top, min(left + share, 1), min(top + share, 1)), self._size)
        self._overlay.paste_on(frame)
        return frame

    def _on_plate(self, left: float, top: float, width: float, height: float) -> _Rectangle:
        far, (across, down) = self._far, self._plate.size
        x, y = (far.left + left * far.width) * across, (far.top + top * far.height) * down
        return x, y, x + width * far.width * across, y + height * far.height * down

    def _lay(self, picture: Image.Image) -> None:
        """Only the part that is seen: a close-up of a small face would make the whole photo enormous."""
        left, top, right, bottom = self._on_plate(0, 0, 1, 1)
        x0, y0 = max(math.ceil(left), 0), max(math.ceil(top), 0)
        x1, y1 = min(int(right), self._plate.width), min(int(bottom), self._plate.height)
        sx, sy = picture.width / (right - left), picture.height / (bottom - top)
        region = (
            (x0 - left) * sx,
            (y0 - top) * sy,
            min((x1 - left) * sx, picture.width),
            min((y1 - top) * sy, picture.height),
        )
        if x1 > x0 and y1 > y0:
            self._plate.paste(
                picture.resize((x1 - x0, y1 - y0), Image.Resampling.LANCZOS, box=region), (x0, y0)
            )

    def _box(self, label: Label) -> None:
        left, top, right, bottom = self._on_plate(**vars(label.box))
        arm = min(right - left, bottom - top) / 5
        for x, across in ((left, 0), (right, arm)):
            for y, down in ((top, 0), (bottom, arm)):
                pill(self._plate, (x - across - 2.5, y - 2.5), (arm + 5, 5), AMBER)
                pill(self._plate, (x - 2.5, y - down - 2.5), (5, arm + 5), AMBER)

    def _name(self, cut: Cut) -> None:
        """A tag under each face. Two lean away from each other, and stack if that is not enough."""
        face, plate = font(21, bold=True), self._plate
        labels = sorted(cut.labels, key=lambda label: label.box.left)
        boxes = [self._on_plate(**vars(label.box)) for label in labels]
        between, margin = (boxes[0][2] + boxes[-1][0]) / 2, plate.width * 0.06
        taken: tuple[float, float] | None = None
        for label, (left, _, right, bottom) in zip(labels, boxes, strict=True):
            text = f"{shorten(label.name, face, 330)}  {score(label.confidence)}"
            width, height = tag_size(text, face)
            x, y = (left + right - width) / 2, bottom + 12
            if len(labels) > 1:
                x = max(x, between + 4) if taken else min(x, between - 4 - width)
            x = min(max(x, margin), plate.width - margin - width)
            if taken and x < taken[0] and abs(y - taken[1]) < height:
                y = taken[1] + height + 6
            tag(plate, text, (x, y), face, AMBER, FILM)
            taken = x + width, y


def _between(move: Move, progress: float) -> Placement:
    start, end = dict(move.start), dict(move.end)
    return Placement(**{edge: start[edge] + (end[edge] - start[edge]) * progress for edge in start})


def _overlay(canvas: Canvas, cut: Cut) -> Image.Image:
    width, height = canvas.size
    overlay = Image.new("RGBA", canvas.size, f"{FILM}00")
    fade, solid = (height - 215, height - 110) if canvas.wide else (height - 430, height - 290)
    draw = ImageDraw.Draw(overlay)
    for y in range(fade, height):
        depth = min((y - fade) / (solid - fade), 1)
        draw.line((0, y, width, y), f"{FILM}{round(220 * depth * depth * (3 - 2 * depth)):02x}")
    people = len(canvas.edit.people)
    if canvas.wide:
        step = min(62, 320 // people)
        room = width - 96 - step * people - 20
        top = Paragraph.fitted(cut.heading, room, 26, AMBER, bold=True).draw(overlay, 48, 584, centred=False)
        Paragraph.fitted(cut.text, room, 42, bold=True).draw(overlay, 48, top, centred=False)
        Paragraph.fitted(cut.credit, room, 17, GREY).draw(overlay, 48, 676, centred=False)
        _progress(canvas, overlay, cut, (width - 48 - step / 2 * people, 650), step)
    else:
        top = Paragraph.fitted(cut.heading, 620, 30, AMBER, bold=True).draw(overlay, width / 2, 975)
        top = Paragraph.fitted(cut.text, 620, 46, lines=2, bold=True).draw(overlay, width / 2, top + 6)
        Paragraph.fitted(cut.credit, 620, 19, GREY).draw(overlay, width / 2, top + 14)
        _progress(canvas, overlay, cut, (width / 2, 150), min(104, 620 // people))
    canvas.mark(overlay)
    return overlay


def _progress(canvas: Canvas, overlay: Image.Image, cut: Cut, middle: tuple[float, float], step: int) -> None:
    """The chain so far. Those still to come are dots, apart from the far end."""
    if not (hop := cut.hop):
        return
    people, y = canvas.edit.people, middle[1]
    places = [middle[0] + (index - (len(people) - 1) / 2) * step for index in range(len(people))]
    pill(overlay, (places[0] - step * 0.55, y - step * 0.55), ((len(people) + 0.1) * step, step * 1.1), FILM)
    pill(overlay, (places[0], y - 2), (places[-1] - places[0], 4), GREY)
    pill(overlay, (places[0], y - 2), (hop * step, 4), AMBER)
    for index, (person, x) in enumerate(zip(people, places, strict=True)):
        if index <= hop or index == len(people) - 1:
            current = index in (hop - 1, hop)
            canvas.portrait(
                overlay, person, x, y, round(step * (0.78 if current else 0.6)), AMBER if current else WHITE
            )
        else:
            pill(overlay, (x - 8, y - 8), (16, 16), GREY)


def _title(canvas: Canvas, cut: Cut) -> Iterator[Image.Image]:
    """Whole from its first frame, which is the one that a feed shows."""
    first, last = canvas.edit.people[0], canvas.edit.people[-1]
    frame = canvas.glow()
    width, height = canvas.size
    heading = Paragraph.fitted(cut.heading, width - 100, 66 if canvas.wide else 54, bold=True)
    stack(frame, [heading], 135 if canvas.wide else 210, 0)
    places = ((340, 385), (940, 385)) if canvas.wide else ((360, 450), (360, 935))
    middle = (width / 2, 385 if canvas.wide else height / 2 + 92)
    if canvas.wide:
        for x in range(505, 776, 27):
            pill(frame, (x - 4, middle[1] - 4), (8, 8), AMBER)
    for person, (x, y), ring in zip((first, last), places, (SIDE_A, SIDE_B), strict=True):
        canvas.portrait(frame, person, x, y, 270, ring)
        Paragraph.fitted(person.name, 560, 42, bold=True).draw(frame, x, y + 158)
    pill(frame, (middle[0] - 40, middle[1] - 40), (80, 80), AMBER)
    ImageDraw.Draw(frame).text(middle, "?", FILM, font(50, bold=True), "mm")
    yield frame


def _chain(canvas: Canvas, cut: Cut) -> Iterator[Image.Image]:
    people = canvas.edit.people
    frame = canvas.glow()
    width = canvas.size[0]
    stack(frame, [Paragraph.fitted(cut.text, width - 100, 72, bold=True)], 135 if canvas.wide else 200, 0)
    scores = Paragraph.fitted(cut.credit, width - 160, 25, GREY, lines=1 if canvas.wide else 2)
    stack(frame, [scores], 630 if canvas.wide else 1090, 0)
    step = min(300, 1180 / len(people)) if canvas.wide else min(240, 740 / len(people))
    size = round(step * (0.68 if canvas.wide else 0.78))
    room, largest, lines = (min(step - 16, 240), 28, 3) if canvas.wide else (480 - size / 2, 36, 2)
    shared = min(Paragraph.fitted(p.name, room, largest, lines=lines, bold=True).face.size for p in people)
    for index, person in enumerate(people):
        name = Paragraph.fitted(person.name, room, int(shared), lines=lines, bold=True)
        along = (index - (len(people) - 1) / 2) * step
        ring = SIDE_A if index == 0 else SIDE_B if index == len(people) - 1 else AMBER
        x, y = (width / 2 + along, 350) if canvas.wide else (170, 650 + along)
        link = step - size - 6
        if index and canvas.wide:
            pill(frame, (x - step / 2 - link / 2, y - 3), (link, 6), AMBER)
        elif index:
            pill(frame, (x - 3, y - step / 2 - link / 2), (6, link), AMBER)
        canvas.portrait(frame, person, x, y, size, ring)
        if canvas.wide:
            name.draw(frame, x, y + size / 2 + 22)
        else:
            name.draw(frame, x + size / 2 + 28, y - name.height / 2, centred=False)
        yield frame.copy()


def _quotation(canvas: Canvas, cut: Cut) -> Iterator[Image.Image]:
    """It also stands in for a photo that may not be embedded."""
    frame = canvas.backdrop(cut.photo_id, 0.7)
    width = canvas.size[0] - (260 if canvas.wide else 110)
    paragraphs = [
        Paragraph.fitted(cut.heading, width, 28, AMBER, bold=True),
        Paragraph.fitted(cut.text, width, 52, lines=5 if canvas.wide else 9, bold=True),
        *([Paragraph.fitted(_NOT_FREE, width, 26, lines=2)] if cut.moves else []),
        Paragraph.fitted(cut.credit, width, 22, GREY, lines=2),
    ]
    stack(frame, paragraphs, canvas.size[1] / 2, 28)
    yield frame


def _credits(canvas: Canvas, cut: Cut) -> Iterator[Image.Image]:
    frame = canvas.glow()
    (width, height), lines = canvas.size, canvas.edit.credits
    columns = 2 if canvas.wide and len(lines) > 8 else 1
    rows = math.ceil(len(lines) / columns)
    step = min(40, (330 if canvas.wide else 690) / rows)
    heading = Paragraph.fitted(cut.heading, width, 28, AMBER, bold=True)
    disclaimer = Paragraph.fitted(cut.text, min(width - 110, 960), 34, lines=4, bold=True)
    top = heading.draw(frame, width / 2, (height - rows * step - disclaimer.height - 170) / 2) + 16
    for index, line in enumerate(lines):
        x = width * (index // rows + 0.5) / columns
        credit = Paragraph.fitted(line, width / columns - 70, round(step * 0.62), WHITE)
        credit.draw(frame, x, top + index % rows * step)
    top = disclaimer.draw(frame, width / 2, top + rows * step + 50)
    Paragraph.fitted(MADE_WITH, width, 22, GREY).draw(frame, width / 2, top + 44)
    yield frame


# Each yields the card as it builds up. The last picture is the whole of it.
_CARDS = {"TITLE": _title, "CHAIN": _chain, "CREDITS": _credits}
