"""What is annotated: a parent document, with child images and audio clips."""

from dataclasses import dataclass, field
from typing import Literal
from uuid import uuid4

MediumKind = Literal["image", "audio"]


def new_uuid() -> str:
    return str(uuid4())


@dataclass(frozen=True)
class Medium:
    kind: MediumKind
    data: bytes = field(repr=False)
    mime_type: str
    uuid: str = field(default_factory=new_uuid)
    seconds: float | None = None
    """A clip's length."""


@dataclass(frozen=True)
class Asset:
    text: str = ""
    media: tuple[Medium, ...] = ()
    uuid: str = field(default_factory=new_uuid)
    names: tuple[str, ...] = ()
    """People known to be in the images. Whatever the model says of an image loses these names."""

    def child(self, uuid: object) -> Medium | None:
        return next((medium for medium in self.media if same_uuid(medium.uuid, uuid)), None)

    def has(self, kind: MediumKind) -> bool:
        return any(medium.kind == kind for medium in self.media)


def same_uuid(ours: str, echoed: object) -> bool:
    return isinstance(echoed, str) and echoed.strip().lower() == ours.lower()
