"""The user's files: which of a folder's make an asset, and reading a picture or a clip."""

import io
import re
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from app.common.llm import Asset, Medium
from app.common.shapes import Shape
from app.common.text import printable
from app.common.wording import count
from app.errors import BadInput, PhotoSkipped
from app.jobs.batching import check_row_count
from app.photos.prepare import decode, small_jpeg

if TYPE_CHECKING:
    from av.container import InputContainer

LONGEST_TEXT = 100_000
MAX_DOCUMENT_BYTES = 20_000_000
MAX_MEDIA_BYTES = 20_000_000
MAX_FILES = 20
MAX_PICTURES = 40
"""In one asset, with those inside its documents."""
MAX_ASSET_BYTES = 50_000_000

PAGE_SUFFIXES = {".html", ".htm", ".xhtml"}
UNREAD_SUFFIXES = {".doc", ".odt", ".rtf", ".pages", ".epub", ".mht", ".mhtml", ".webarchive", ".msg"}
_TEXT_SUFFIXES = {".txt", ".text", ".md", ".markdown"}
DOCUMENT_SUFFIXES = {".pdf", ".docx", ".eml"} | _TEXT_SUFFIXES | PAGE_SUFFIXES | UNREAD_SUFFIXES
_PICTURE_SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".gif", ".tif", ".tiff", ".avif", ".heic"}
MEDIA_SUFFIXES = {*_PICTURE_SUFFIXES, ".wav", ".mp3", ".m4a", ".aac", ".ogg", ".opus", ".flac", ".aiff"}
_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx", "icon\r"}
# What a browser adds to the name of the folder that it saves beside a page.
_PAGE_FOLDER_ENDINGS = ("_files", "-Dateien", "_fichiers", "_archivos")
_LEAST_PHOTO_BYTES = 20_000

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
    documents = {name.rpartition(".")[0]: name for name in loose[::-1] if suffix(name) in DOCUMENT_SUFFIXES}
    for name in (name for name in loose if suffix(name) not in DOCUMENT_SUFFIXES):
        # The longest name wins, so that gala-2-a.jpg goes with gala-2.txt and not with gala.txt.
        stems = [name[: gap.start()] for gap in re.finditer(r"[-_. ]", name)]
        if stem := next((stem for stem in reversed(stems) if stem in documents), None):
            entries[documents[stem]] += entries.pop(name)
    notes: dict[str, list[str]] = {name: [] for name in entries}
    for stem, name in documents.items():
        saved = [path for ending in _PAGE_FOLDER_ENDINGS for path in entries.pop(stem + ending, ())]
        photos = [p for p in saved if suffix(p) in _PICTURE_SUFFIXES and sizes[p] >= _LEAST_PHOTO_BYTES]
        largest = sorted(photos, key=lambda path: -sizes[path])[: max(0, MAX_FILES - len(entries[name]))]
        entries[name] += [path for path in photos if path in largest]
        if len(saved) > len(largest):
            others = count(len(saved) - len(largest), "other file")
            notes[name].append(f"Only the large pictures saved with the page were read, and not {others}.")
    if not entries:
        raise BadInput("nothing_to_annotate", "The folder has no files.")
    check_row_count(len(entries), "assets")
    return [
        FolderAsset(name=name, paths=paths, notes=notes[name], problem=excess([sizes[p] for p in paths]))
        for name, paths in entries.items()
    ]


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _SYSTEM_FILES


def _with_2_before_10(name: str) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name.lower())


def suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def excess(sizes: Sequence[int]) -> str | None:
    """Why files of these sizes are too much for one asset."""
    if len(sizes) > MAX_FILES:
        remedy = "If it holds many articles, annotate it as a folder."
        return f"It has {len(sizes)} files, and an asset may have {MAX_FILES}. {remedy}"
    return f"It is larger than {MAX_ASSET_BYTES // 10**6} MB." if sum(sizes) > MAX_ASSET_BYTES else None


def tidy(text: str) -> str:
    # A model quotes "é" as one character.
    return unicodedata.normalize("NFC", printable(text))


def joined(parts: Sequence[tuple[str, Asset]]) -> Asset:
    """Each part has a heading, which may be empty."""
    text, pages = "", []
    for heading, part in (each for each in parts if each[1].text):
        text += "\n\n" * bool(text) + (heading and f"[{heading}]\n")
        pages += [(len(text) + start, len(text) + end, file, n) for start, end, file, n in part.pages]
        text += part.text
    media = tuple(medium for _, part in parts for medium in part.media)
    notes = tuple(note for _, part in parts for note in part.notes)
    is_scan = bool(text) and all(part.is_scan for _, part in parts if part.text)
    return Asset(text, media, notes=notes, pages=tuple(pages), is_scan=is_scan)


def check_length(characters: int, what: str) -> None:
    if characters > LONGEST_TEXT:
        raise BadInput("text_too_long", f"{what} is longer than {LONGEST_TEXT:,} characters.")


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
