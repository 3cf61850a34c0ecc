"""Drawing on a frame: lettering, pills and portraits. Sizes are pixels at 720p."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from PIL import Image, ImageColor, ImageDraw, ImageFilter, ImageOps

from app.drawing import FILM, FRAME, WHITE, Font, drawable, face_crop, font, rounded_mask, shorten, wrap
from app.reels.views import FRAME_SIZES, Edit, FrameFormat, Portrait

_LEADING = 1.22
_GLOWS = ("#7a2f3c", "#24408c")

# BT.709 at video levels: rows for Y, Cb and Cr, each with its offset.
_FROM_RGB = (0.1826, 0.6142, 0.0620, 16, -0.1006, -0.3386, 0.4392, 128, 0.4392, -0.3989, -0.0403, 128)
_SHRINK = (1, 2, 2)


@dataclass(frozen=True)
class Canvas:
    """All that a frame is drawn from."""

    edit: Edit
    format: FrameFormat
    pictures: Mapping[str, bytes]
    """JPEGs by photo id. A photo that is missing here is never drawn, not even blurred or as a portrait."""
    demo: bool

    @property
    def size(self) -> tuple[int, int]:
        return FRAME_SIZES[self.format]

    @property
    def wide(self) -> bool:
        return self.format == "wide"

    def picture(self, photo_id: str | None) -> Image.Image | None:
        jpeg = self.pictures.get(photo_id or "")
        return Image.open(io.BytesIO(jpeg)).convert("RGB") if jpeg else None

    def backdrop(
        self, photo_id: str | None, darkness: float, size: tuple[int, int] | None = None
    ) -> Image.Image:
        """The photo's colours, blurred past recognition."""
        if not (picture := self.picture(photo_id)):
            return self.glow()
        film = Image.new("RGB", (self.size[0] // 16, self.size[1] // 16), FILM)
        haze = ImageOps.fit(picture, film.size, Image.Resampling.BOX).filter(ImageFilter.GaussianBlur(4))
        return Image.blend(haze, film, darkness).resize(size or self.size, Image.Resampling.BICUBIC)

    def glow(self) -> Image.Image:
        """Film, lit from two corners in the colours of the chain's two ends."""
        corners = Image.new("RGB", (2, 2), FILM)
        corners.putpixel((0, 0), ImageColor.getrgb(_GLOWS[0]))
        corners.putpixel((1, 1), ImageColor.getrgb(_GLOWS[1]))
        return corners.resize(self.size, Image.Resampling.BILINEAR, (0.5, 0.5, 1.5, 1.5))

    def portrait(
        self, frame: Image.Image, person: Portrait, x: float, y: float, size: int, ring: str
    ) -> None:
        """Centred on (x, y)."""
        border = max(3, size // 36)
        pill(frame, (x - size / 2 - border, y - size / 2 - border), (size + 2 * border,) * 2, ring)
        if picture := self.picture(person.photo_id):
            face = face_crop(picture, person.box, size)
        else:
            face = Image.new("RGB", (size, size), FRAME)
            initials = "".join(word[0] for word in person.name.split()[:2]).upper()
            ImageDraw.Draw(face).text((size / 2, size / 2), initials, WHITE, font(size // 3, bold=True), "mm")
        frame.paste(face, (round(x - size / 2), round(y - size / 2)), rounded_mask(face.size, size // 2))

    def mark(self, frame: Image.Image) -> None:
        """Every frame of a demo says so, wherever it is posted."""
        if self.demo:
            tag(frame, "Demo: invented people", (24, 22), font(17, bold=True), FILM, WHITE)


def pill(frame: Image.Image, corner: tuple[float, float], size: Sequence[float], colour: str) -> None:
    width, height = round(size[0]), round(size[1])
    shape = Image.new(frame.mode, (width, height), colour)
    frame.paste(shape, (round(corner[0]), round(corner[1])), rounded_mask(shape.size, min(shape.size) // 2))


def tag_size(text: str, face: Font) -> tuple[float, float]:
    return face.getlength(text) + face.size * 1.4, face.size * 1.8


def tag(frame: Image.Image, text: str, corner: tuple[float, float], face: Font, fill: str, ink: str) -> None:
    width, height = tag_size(text, face)
    pill(frame, corner, (width, height), fill)
    ImageDraw.Draw(frame).text((corner[0] + width / 2, corner[1] + height / 2), text, ink, face, "mm")


@dataclass(frozen=True)
class Paragraph:
    lines: list[str]
    face: Font
    colour: str

    @classmethod
    def fitted(
        cls, text: str, width: float, size: int, colour: str = WHITE, *, lines: int = 1, bold: bool = False
    ) -> Self:
        """At `size` or up to a third smaller, whichever first holds all of the text."""
        for smaller in range(size, size * 2 // 3 - 1, -2):
            face = font(smaller, bold=bold)
            wrapped = wrap(text, face, width, most_lines=lines)
            if " ".join(wrapped) == " ".join(drawable(text).split()):
                break
        return cls([shorten(line, face, width) for line in wrapped], face, colour)

    @property
    def height(self) -> float:
        return len(self.lines) * self.face.size * _LEADING

    def draw(self, frame: Image.Image, x: float, top: float, *, centred: bool = True) -> float:
        """Returns where it ends."""
        draw = ImageDraw.Draw(frame)
        for row, line in enumerate(self.lines):
            middle = top + (row + 0.5) * self.face.size * _LEADING
            draw.text((x, middle), line, self.colour, self.face, "mm" if centred else "lm")
        return top + self.height


def stack(frame: Image.Image, paragraphs: Sequence[Paragraph], middle: float, gap: float) -> None:
    """One under another, centred across the frame and on `middle`."""
    top = middle - (sum(paragraph.height + gap for paragraph in paragraphs) - gap) / 2
    for paragraph in paragraphs:
        top = paragraph.draw(frame, frame.width / 2, top) + gap


@dataclass(frozen=True)
class Planes:
    """A picture as the encoder wants it: brightness at full size, and colour at half (YUV 4:2:0).

    Moving the camera over these costs under half of what it does in RGB, and FFmpeg has nothing to convert.
    """

    planes: Sequence[Image.Image]

    @classmethod
    def of(cls, image: Image.Image) -> Self:
        """Its width and height must be even."""
        bands = image.convert("RGB").convert("RGB", _FROM_RGB).split()
        return cls([band.reduce(shrink) for band, shrink in zip(bands, _SHRINK, strict=True)])

    def view(self, box: Sequence[float], size: tuple[int, int]) -> "Planes":
        """The part within `box`, which is in fractions and need not lie on whole pixels, at `size`."""
        left, top, right, bottom = box
        return Planes(
            [
                plane.resize(
                    (size[0] // shrink, size[1] // shrink),
                    Image.Resampling.BILINEAR,
                    (left * plane.width, top * plane.height, right * plane.width, bottom * plane.height),
                )
                for plane, shrink in zip(self.planes, _SHRINK, strict=True)
            ]
        )

    def filling(self, size: tuple[int, int]) -> "Planes":
        """In the middle of a frame of this size, with a blur of itself in place of black bars."""
        if self.planes[0].size == size:
            return self
        filled = []
        for plane, shrink in zip(self.planes, _SHRINK, strict=True):
            width, height = size[0] // shrink, size[1] // shrink
            blur = ImageOps.fit(plane, (size[0] // 80, size[1] // 80), Image.Resampling.BOX)
            filled.append(blur.resize((width, height), Image.Resampling.BICUBIC))
            filled[-1].paste(plane, ((width - plane.width) // 2, (height - plane.height) // 2))
        return Planes(filled)

    def dissolved(self, into: "Planes", share: float) -> "Planes":
        return Planes([Image.blend(a, b, share) for a, b in zip(self.planes, into.planes, strict=True)])

    def tobytes(self) -> bytes:
        return b"".join(plane.tobytes() for plane in self.planes)


class Overlay:
    """A mostly clear RGBA frame. Only the used parts of its top and its bottom are pasted."""

    def __init__(self, image: Image.Image) -> None:
        self._patches = []
        for index, (plane, shrink) in enumerate(zip(Planes.of(image).planes, _SHRINK, strict=True)):
            mask = image.getchannel("A").reduce(shrink)
            for top, bottom in ((0, mask.height // 3), (mask.height // 3, mask.height)):
                if used := mask.crop((0, top, mask.width, bottom)).getbbox():
                    box = (used[0], top + used[1], used[2], top + used[3])
                    self._patches.append((index, plane.crop(box), box, mask.crop(box)))

    def paste_on(self, frame: Planes) -> None:
        for index, patch, box, mask in self._patches:
            frame.planes[index].paste(patch, box, mask)
