"""Small schemas and media, made on the spot."""

import io
import wave

from PIL import Image

from app.annotations.schemas import AnnotationSchema

UUID = "_system_asset_source_uuid"
TEXT = {"type": "string"}
OWN_MODEL = {
    "openai_url": "https://model.example/v1",
    "openai_model": "small",
    "openai_usd_per_million_in": 1,
    "openai_usd_per_million_out": 1,
}
"""Settings, under which a call costs $0.001."""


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


ARTICLE = (
    "The spring regatta began on Saturday with a parade of rowing boats, and a crowd lined both banks of "
    "the river to watch it pass under the iron bridge.",
    "Its organisers said that the races would go on until Monday, with a band in the boathouse and stalls "
    "along the towpath. No rain is forecast.",
    "The takings will pay for a new landing stage, since the old one was carried off by the winter floods.",
)
CONSENT = (
    "<html><title>One moment</title><main><p>We and our 87 partners use cookies to measure our audience and "
    "to choose adverts for you.</p><p>River Post is published in Cork. Select Accept all to agree.</p></main>"
)


def page(start="", *, head="", paragraphs=ARTICLE, end=""):
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return (
        f"<!doctype html><html><head><title>River Post</title>{head}</head><body><nav>Menu</nav><main>"
        f"<article><h1>Regatta opens</h1>{start}{body}</article></main>{end}</body></html>"
    )
