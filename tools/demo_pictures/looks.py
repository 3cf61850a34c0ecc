"""The words that a `look` in app/demo/cast.toml may use."""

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


class Look(BaseModel):
    """How a character is drawn. The colours are names from the palette in `pen`."""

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
