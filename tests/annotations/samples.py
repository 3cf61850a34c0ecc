"""Small schemas and media, made on the spot."""

import io
import wave
import zipfile
from email.message import EmailMessage
from pathlib import Path

from PIL import Image

from app.annotations.schemas import AnnotationSchema

UUID = "_system_asset_source_uuid"
TEXT = {"type": "string"}
SAMPLE_FOLDER = Path(__file__).parents[2] / "app/annotations/static/samples"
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


def typed(*lines, font="Plain", unseen=False, top=700):
    """What a page of `pdf` draws to show lines of text."""
    shown = " ".join(f"<{line.encode('cp1252').hex()}> '" for line in lines)
    return f"BT /{font} 12 Tf 14 TL {3 * unseen} Tr 50 {top} Td {shown} ET "


def pictured(width=600, height=800, name="Teal"):
    return f"q {width} 0 0 {height} 0 0 cm /{name} Do Q "


def pdf(*pages, letters=None, fields=(), trailer=""):
    """Each page is what it draws. `letters` says what characters mean in the font `Mapped`.

    The font `Shapes` says nothing of what its characters mean. `fields` are the first page's annotations.
    """

    def stream(data, about=""):
        return f"<<{about}/Length {len(data)}>>stream\n{data}\nendstream"

    def image(size):
        about = f"/Subtype/Image/Width {size[0]}/Height {size[1]}/ColorSpace/DeviceRGB/BitsPerComponent 8"
        return stream(picture(size).decode("latin-1"), f"{about}/Filter/DCTDecode")

    pairs = "".join(f"<{ord(a):02x}><{b.encode('utf-16-be').hex()}>" for a, b in (letters or {}).items())
    plain = "/Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding"
    shapes = (
        "/Type/Font/Subtype/Type0/Encoding/Identity-H/DescendantFonts[<</Subtype/CIDFontType2/BaseFont/X>>]"
    )
    fonts = f"/Plain<<{plain}>>/Mapped<<{plain}/ToUnicode 3 0 R>>/Shapes<<{shapes}>>"
    annotations = " ".join(f"{6 + n} 0 R" for n in range(len(fields)))
    kids = " ".join(f"{6 + len(fields) + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[{annotations}]>>>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]"
        f"/MediaBox[0 0 600 800]/Resources<</Font<<{fonts}>>/XObject<</Teal 4 0 R/Logo 5 0 R>>>>>>",
        stream(f"{len(letters or ())} beginbfchar {pairs} endbfchar"),
        image((300, 200)),
        image((20, 20)),
        *(f"<</Type/Annot{field}>>" for field in fields),
    ]
    for number, drawn in enumerate(pages):
        own = f"/Annots[{annotations}]" if number == 0 else ""
        objects += [f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R{own}>>", stream(drawn)]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.7\n{body}trailer<</Root 1 0 R{trailer}>>\n%%EOF".encode("latin-1")


def word(body, **parts):
    """A Word file with that XML as its body, and any further parts of `word/` by name."""
    names = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

    def relationships(targets):
        links = "".join(
            f'<Relationship Id="r{n}" Type="{kinds}/{k}" Target="{t}"/>' for n, (k, t) in enumerate(targets)
        )
        space = "http://schemas.openxmlformats.org/package/2006/relationships"
        return f'<Relationships xmlns="{space}">{links}</Relationships>'

    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("_rels/.rels", relationships([("officeDocument", "word/document.xml")]))
        package.writestr("word/document.xml", f"<w:document {names}><w:body>{body}</w:body></w:document>")
        package.writestr(
            "word/_rels/document.xml.rels", relationships((name, f"{name}.xml") for name in parts)
        )
        for name, xml in parts.items():
            package.writestr(f"word/{name}.xml", f"<w:{name} {names}>{xml}</w:{name}>")
    return file.getvalue()


def mail(body="The gala is on Friday.", *attachments, subject="Gala", **form):
    message = EmailMessage()
    message["From"], message["Subject"] = "Jördis Märklin <jm@example.org>", subject
    message.set_content(body, **form)
    for name, data in attachments:
        kind = {"maintype": "application", "subtype": "octet-stream"} if isinstance(data, bytes) else {}
        message.add_attachment(data, filename=name, **kind)
    return message
