"""Small schemas and media, made on the spot."""

import io
import wave

from PIL import Image

from app.annotations.schemas import AnnotationSchema

UUID = "_system_asset_source_uuid"
TEXT = {"type": "string"}


def fields(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


def schema(justifications=None, **sections):
    return AnnotationSchema(name="Test", json_schema=fields(**sections), justifications=justifications or {})


def picture(size=(120, 90), kind="JPEG"):
    file = io.BytesIO()
    Image.new("RGB", size, "teal").save(file, kind)
    return file.getvalue()


def clip(seconds=2, rate=1000):
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 1, rate, 0, "NONE", ""))
        sound.writeframes(bytes(rate * seconds))
    return file.getvalue()


def labelled(prompt, kind):
    """The UUIDs that a prompt gives for `Document`, `Image` or `Audio`."""
    return [
        part.split()[2] for part in prompt.parts if isinstance(part, str) and part.startswith(f"{kind} UUID:")
    ]
