"""What a member of the cast looks like, in the words that the drawings know."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Skin = Literal["ivory", "peach", "rose", "sand", "olive", "bronze", "cocoa", "ebony"]
Hair = Literal[
    "afro", "bob", "bun", "buns", "crop", "curls", "headscarf", "long", "plaits", "puffs", "quiff",
    "sides", "tuft",
]  # fmt: skip
Hat = Literal[
    "beanie", "beret", "bowler", "cap", "captain", "crown", "flowers", "goggles", "helmet", "straw",
    "top hat", "toque",
]  # fmt: skip
Clothes = Literal["bow tie", "buttons", "dots", "dungarees", "pearls", "scarf", "stripes"]
Extra = Literal["beard", "earrings", "freckles", "glasses", "monocle", "moustache", "sunglasses"]
Prop = Literal[
    "balloon", "book", "cone", "cupcake", "flag", "flower", "microphone", "teacup", "trophy",
    "umbrella", "wand",
]  # fmt: skip
Backdrop = Literal[
    "aquarium", "autumn", "balloons", "garden", "market", "rooftops", "seaside", "snow", "stage", "stars"
]


class Look(BaseModel):
    """The colours are names from the palette in `art.pen`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    skin: Skin
    hair: Hair
    hair_colour: str
    clothes: Clothes
    colour: str
    trim: str
    prop: Prop
    hat: Hat | None = None
    extras: frozenset[Extra] = frozenset()
