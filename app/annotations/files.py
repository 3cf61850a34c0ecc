"""The user's files: which of a folder's make an asset, and what a model is given of them."""

import io
import re
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from app.annotations.articles import read_page
from app.common.llm import Asset, Medium
from app.common.shapes import Shape
from app.common.text import file_text, printable
from app.common.wording import count
from app.errors import BadInput, PhotoSkipped
from app.photos.prepare import decode, small_jpeg

if TYPE_CHECKING:
    from av.container import InputContainer

LONGEST_TEXT = 100_000
MAX_DOCUMENT_BYTES = 20_000_000
MAX_PDF_PAGES = 300
MAX_MEDIA_BYTES = 20_000_000
MAX_FILES = 20
MAX_ASSET_BYTES = 50_000_000

_HTML_SUFFIXES = {".html", ".htm", ".xhtml"}
_UNREAD_SUFFIXES = {".doc", ".docx", ".odt", ".rtf", ".pages", ".epub", ".mht", ".mhtml", ".webarchive"}
_DOCUMENTS = {".txt", ".text", ".md", ".markdown", ".pdf", *_HTML_SUFFIXES, *_UNREAD_SUFFIXES}
_PICTURES = {".jpg", ".jpeg", ".png", ".webp", ".gif", ".tif", ".tiff", ".avif", ".heic"}
_MEDIA = {*_PICTURES, ".wav", ".mp3", ".m4a", ".aac", ".ogg", ".opus", ".flac", ".aiff"}
_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx", "icon\r"}
# What a browser adds to the name of the folder that it saves beside a page.
_PAGE_FOLDER_ENDINGS = ("_files", "-Dateien", "_fichiers", "_archivos")
_LEAST_PHOTO_BYTES = 20_000

_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}

LONGEST_CLIP_SECONDS = 30 * 60

# FFmpeg also reads playlists, and would open the files and addresses that they name.
_FORMATS = "aac,ac3,aiff,amr,asf,au,avi,caf,flac,flv,matroska,mov,mp3,mpeg,mpegts,ogg,w64,wav,wv"
# By FFmpeg's names for the format and the codec. Any other recording is converted to MP3.
_SENT_AS_IT_IS = {
    ("aac", "aac"): "audio/aac",
    ("aiff", "pcm"): "audio/aiff",
    ("flac", "flac"): "audio/flac",
    ("matroska", "opus"): "audio/webm",
    ("mov", "aac"): "audio/m4a",
    ("mp3", "mp3"): "audio/mpeg",
    ("ogg", "opus"): "audio/ogg",
    ("ogg", "vorbis"): "audio/ogg",
    ("wav", "pcm"): "audio/wav",
}
_MP3_SAMPLE_RATE, _MP3_BIT_RATE = 24_000, 48_000


File = tuple[str, bytes]
"""Its name and its bytes."""


class FolderAsset(Shape):
    name: str
    """Of its subfolder, or of its lone file."""
    paths: list[str]
    """Of its files, from the folder. A subfolder's are uploaded without the subfolder's name."""
    notes: list[str]
    problem: str | None


def find_assets(sizes: Mapping[str, int]) -> list[FolderAsset]:
    """From the size of each file, by its path in the folder. They are in a file manager's order."""
    entries: dict[str, list[str]] = {}
    for path in sorted(sizes, key=lambda path: [(_with_2_before_10(name), name) for name in path.split("/")]):
        if not any(map(is_hidden, path.split("/"))):
            entries.setdefault(path.split("/")[0], []).append(path)
    loose = [name for name in entries if name in sizes]
    documents = {PurePosixPath(name).stem: name for name in reversed(loose) if _suffix(name) in _DOCUMENTS}
    for name in (name for name in loose if _suffix(name) not in _DOCUMENTS):
        # The longest name wins, so that gala-2-a.jpg goes with gala-2.txt and not with gala.txt.
        stems = [name[: gap.start()] for gap in re.finditer(r"[-_. ]", name)]
        if stem := next((stem for stem in reversed(stems) if stem in documents), None):
            entries[documents[stem]] += entries.pop(name)
    notes: dict[str, list[str]] = {name: [] for name in entries}
    for stem, name in documents.items():
        saved = [path for ending in _PAGE_FOLDER_ENDINGS for path in entries.pop(stem + ending, ())]
        photos = [path for path in saved if _suffix(path) in _PICTURES and sizes[path] >= _LEAST_PHOTO_BYTES]
        largest = sorted(photos, key=lambda path: -sizes[path])[: max(0, MAX_FILES - len(entries[name]))]
        entries[name] += [path for path in photos if path in largest]
        if len(saved) > len(largest):
            others = count(len(saved) - len(largest), "other file")
            notes[name].append(f"Only the large pictures saved with the page were read, and not {others}.")
    return [
        FolderAsset(name=name, paths=paths, notes=notes[name], problem=_excess([sizes[p] for p in paths]))
        for name, paths in entries.items()
    ]


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _SYSTEM_FILES


def _with_2_before_10(name: str) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name.lower())


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _excess(sizes: Sequence[int]) -> str | None:
    """Why files of these sizes are too much for one asset."""
    if len(sizes) > MAX_FILES:
        remedy = "If it holds many articles, annotate it as a folder."
        return f"It has {len(sizes)} files, and an asset may have {MAX_FILES}. {remedy}"
    return f"It is larger than {MAX_ASSET_BYTES // 10**6} MB." if sum(sizes) > MAX_ASSET_BYTES else None


def read_asset(files: Sequence[File]) -> tuple[Asset, list[str]]:
    """With notes on what was left out. Blocks, and raises BadInput rather than give half of an asset."""
    if problem := _excess([len(data) for _, data in files]):
        raise BadInput("media_too_large", problem)
    documents, media, left_out = [], [], []
    for name, data in files:
        if _suffix(name) in _DOCUMENTS:
            documents.append((name, data))
            continue
        try:
            media.append(read_medium(data, name))
        except BadInput as error:
            if _suffix(name) in _MEDIA or error.code == "media_too_large":
                raise
            if _suffix(name):
                left_out.append(f"{name!r} is not text, HTML, PDF, a picture or a recording.")
            else:
                documents.append((name, data))
        check_media_size(sum(len(medium.data) for medium in media))
    if not documents and not media:
        raise BadInput("nothing_to_annotate", " ".join(left_out) or "It has no files.")
    return Asset(joined_text(documents), tuple(media)), [f"{note} It was left out." for note in left_out]


def document_text(data: bytes, name: str) -> str:
    """The text that a model should read. Blocks, and raises BadInput with the cause."""
    if len(data) > MAX_DOCUMENT_BYTES:
        raise BadInput("text_too_long", f"{name!r} is larger than {MAX_DOCUMENT_BYTES // 10**6} MB.")
    suffix = _suffix(name)
    if suffix in _UNREAD_SUFFIXES:
        raise BadInput("bad_file", f"{name!r} is not text, HTML or PDF. Save it as one of those.")
    if suffix == ".pdf":
        text = _pdf_text(data, name)
    elif suffix in _HTML_SUFFIXES:
        text = _html_text(data, name)
    else:
        text = file_text(data, repr(name), "Save it as UTF-8 text or, if it is a PDF, end its name in .pdf.")
    _check_length(len(text), name)
    # A model quotes "é" as one character, and its citation must be found in the text.
    if not (text := unicodedata.normalize("NFC", printable(text))):
        raise BadInput("bad_file", f"{name!r} has no text.")
    return text


def joined_text(documents: Sequence[File]) -> str:
    """One text from files, given as names and bytes. If there are several, each is headed by its name."""
    if len(documents) == 1:
        return document_text(documents[0][1], documents[0][0])
    text = "\n\n".join(f"[{name}]\n{document_text(data, name)}" for name, data in documents)
    if len(text) > LONGEST_TEXT:
        raise BadInput("text_too_long", f"The documents come to more than {LONGEST_TEXT:,} characters.")
    return text


def _html_text(data: bytes, name: str) -> str:
    try:
        page = read_page(data)
    except PhotoSkipped as error:
        raise BadInput("text_too_long", f"{name!r} is too large to read. {error.message}") from None
    if page.wall and not page.text:
        raise BadInput("bad_file", f"{name!r} is {page.wall}, not an article.")
    return f"{page.text}\n[The rest of the page is hidden by {page.wall}.]" if page.wall else page.text


def _pdf_text(data: bytes, name: str) -> str:
    from pypdf import PdfReader, errors  # Slow to import, and few runs need it.

    texts: list[str] = []
    try:
        pages = PdfReader(io.BytesIO(data)).pages
        if len(pages) > MAX_PDF_PAGES:
            raise BadInput("text_too_long", f"{name!r} has more than {MAX_PDF_PAGES} pages.")
        for page in pages:
            texts.append(page.extract_text().translate(_LIGATURES).strip())
            _check_length(sum(map(len, texts)), name)
    except BadInput:
        raise
    except errors.FileNotDecryptedError:
        raise BadInput("bad_file", f"{name!r} needs a password. Save a copy without one.") from None
    except Exception as error:
        # On a damaged file, pypdf raises anything from KeyError to RecursionError.
        raise BadInput("bad_file", f"{name!r} is damaged, or is not a PDF.") from error
    if not any(texts):
        raise BadInput(
            "bad_file", f"{name!r} has no text. If it is a scan, run text recognition on it first."
        )
    return "\n\n".join(text or f"[Page {number} has no text.]" for number, text in enumerate(texts, 1))


def _check_length(characters: int, name: str) -> None:
    if characters > LONGEST_TEXT:
        raise BadInput("text_too_long", f"{name!r} is longer than {LONGEST_TEXT:,} characters.")


def check_media_size(total_bytes: int) -> None:
    if total_bytes > MAX_MEDIA_BYTES:
        raise BadInput("media_too_large", f"The media come to more than {MAX_MEDIA_BYTES // 10**6} MB.")


def read_medium(data: bytes, name: str) -> Medium:
    """An image or a clip, judged by its bytes. `name` is for errors. Blocks, and raises BadInput."""
    check_media_size(len(data))
    try:
        return Medium("image", small_jpeg(decode(data).image), "image/jpeg", name=name)
    except PhotoSkipped as error:
        if error.code != "not_a_picture" or not data:
            raise BadInput("bad_media", f"{name!r} cannot be used. {error.message}") from error
    return _read_clip(data, name)


def _read_clip(data: bytes, name: str) -> Medium:
    """The sound of a recording or a video, judged by its bytes. Blocks, and raises BadInput."""
    import av  # Slow to import, and most uploads hold no sound.

    def opened() -> "InputContainer":
        options = {"format_whitelist": _FORMATS}
        return av.open(io.BytesIO(data), "r", container_options=options, metadata_errors="ignore")

    try:
        with opened() as recording:
            seconds, mime_type = _seconds(recording, name), _mime_type(recording)
        if mime_type:
            return Medium("audio", data, mime_type, seconds=seconds, name=name)
        with opened() as recording:
            return Medium("audio", _as_mp3(recording), "audio/mpeg", seconds=seconds, name=name)
    except av.FFmpegError:
        message = f"{name!r} is neither a picture nor a recording that can be read. It may be damaged."
        raise BadInput("bad_media", message) from None


def _seconds(recording: "InputContainer", name: str) -> float:
    """Counted from the packets, since a recorder that streams its file leaves the header wrong."""
    if not recording.streams.audio or not recording.streams.audio[0].codec_context:
        raise BadInput("bad_media", f"{name!r} has no sound that can be read.")
    packets = recording.demux(audio=0)
    seconds = float(sum(packet.duration * packet.time_base for packet in packets if packet.duration))
    if seconds <= 0:
        raise BadInput("bad_media", f"{name!r} is damaged or empty: its length cannot be read.")
    if seconds > LONGEST_CLIP_SECONDS + 0.5:  # An encoder pads the sound to whole packets.
        raise BadInput("media_too_large", f"{name!r} is longer than {LONGEST_CLIP_SECONDS // 60} minutes.")
    return round(seconds, 3)


def _mime_type(recording: "InputContainer") -> str | None:
    films = [
        video for video in recording.streams.video if not video.disposition & video.disposition.attached_pic
    ]
    if films or len(recording.streams.audio) > 1:
        return None
    codec = recording.streams.audio[0].codec_context.codec.canonical_name
    return _SENT_AS_IT_IS.get((recording.format.name.split(",")[0], codec.split("_")[0]))


def _as_mp3(recording: "InputContainer") -> bytes:
    import av

    file = io.BytesIO()
    with av.open(file, "w", format="mp3") as mp3:
        sound = mp3.add_stream("mp3", rate=_MP3_SAMPLE_RATE, layout="mono", bit_rate=_MP3_BIT_RATE)
        for frame in recording.decode(audio=0):
            frame.pts = None
            mp3.mux(sound.encode(frame))
        mp3.mux(sound.encode(None))
    return file.getvalue()
