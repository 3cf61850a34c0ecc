"""What makes an asset of a batch: which files of a folder, and how they are stored or why they cannot be."""

import asyncio
import hashlib
import os
import re
import unicodedata
import uuid
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from app.annotations.files import (
    DOCUMENT_SUFFIXES,
    UNREAD_SUFFIXES,
    check_media_size,
    joined_text,
    read_medium,
)
from app.annotations.uploads import FOR_BATCHES, MAX_FILES, Uploads
from app.annotations.views import ListedAsset
from app.common.llm import Asset, Medium
from app.common.text import without_surrogates
from app.common.wording import count
from app.errors import BadInput, NotFound

_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx", "icon\r"}
# What a browser adds to the name of the folder that it saves beside a page.
_PAGE_FOLDER_ENDINGS = ("_files", "-Dateien", "_fichiers", "_archivos")
_SMALLEST_PHOTO_BYTES = 20_000

MAX_ASSET_BYTES = 50_000_000

_PICTURE_SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".webp", ".gif", ".tif", ".tiff", ".avif", ".heic"})
_MEDIA_SUFFIXES = _PICTURE_SUFFIXES | {".wav", ".mp3", ".m4a", ".aac", ".ogg", ".opus", ".flac", ".aiff"}

File = tuple[str, bytes]


@dataclass
class FolderAsset:
    path: Path
    """Its subfolder, or its lone file."""
    beside: list[Path] = field(default_factory=list)
    page_folder: Path | None = None

    @property
    def name(self) -> str:
        return _shown(self.path.name)

    def read(self, skip: Collection[Path]) -> tuple[list[tuple[str, bytes]], list[str]]:
        """Each file's name and bytes, and notes on what was left out. Raises BadInput."""
        try:
            paths, notes = self._paths(skip)
            _check_asset_size(len(paths), sum(path.stat().st_size for path in paths))
            if odd := next((path for path in paths if not path.is_file()), None):
                raise BadInput("bad_file", f"{_shown(odd.name)!r} is not an ordinary file.")
            root = self.path if self.path.is_dir() else self.path.parent
            return [(_shown(path.relative_to(root).as_posix()), path.read_bytes()) for path in paths], notes
        except OSError as error:
            name = _shown(Path(error.filename or self.path).name)
            raise BadInput("bad_file", f"{name!r} cannot be read: {error.strerror}.") from None

    def _paths(self, skip: Collection[Path]) -> tuple[list[Path], list[str]]:
        if self.path.is_dir():
            return _files_under(self.path, skip), []
        paths = [self.path, *self.beside]
        saved = _files_under(self.page_folder, skip) if self.page_folder else []
        sizes = {path: path.stat().st_size for path in saved if path.suffix.lower() in _PICTURE_SUFFIXES}
        largest = sorted(sizes, key=lambda path: -sizes[path])[: max(0, MAX_FILES - len(paths))]
        photos = _in_order(path for path in largest if sizes[path] >= _SMALLEST_PHOTO_BYTES)
        others = len(saved) - len(photos)
        note = (
            f"Only the large pictures saved with the page were read, and not {count(others, 'other file')}."
        )
        return [*paths, *photos], [note] if others else []


def find_assets(folder: Path, skip: Collection[Path]) -> list[FolderAsset]:
    """In the order of their names. `skip` holds resolved paths, such as the command's own output."""
    try:
        entries = _entries(folder, skip)
    except NotADirectoryError:
        raise BadInput("bad_file", f"{folder} is not a folder. For one document, use --text-file.") from None
    except OSError as error:
        raise BadInput("bad_file", f"{folder} cannot be read: {error.strerror}.") from None
    assets = {path: FolderAsset(path) for path in entries}
    by_stem = {path.stem: assets[path] for path in reversed(entries) if _is_document(path.name)}
    for path in entries:
        if os.path.isdir(path):  # noqa: PTH112  (it never raises, and `read` gives the cause)
            stems = (path.name.removesuffix(end) for end in _PAGE_FOLDER_ENDINGS if path.name.endswith(end))
            if page := by_stem.get(next(stems, "")):
                page.page_folder = assets.pop(path).path
        elif not _is_document(path.name):
            # The longest name wins, so that gala-2-a.jpg goes with gala-2.txt and not with gala.txt.
            cuts = reversed([gap.start() for gap in re.finditer(r"[-_. ]", path.name)])
            if document := next(filter(None, (by_stem.get(path.name[:cut]) for cut in cuts)), None):
                document.beside.append(assets.pop(path).path)
    if not assets:
        raise BadInput("nothing_to_annotate", f"{folder} has no files.")
    return list(assets.values())


def _entries(folder: Path, skip: Collection[Path]) -> list[Path]:
    return _in_order(
        path
        for path in folder.iterdir()
        if not path.name.startswith((".", "~$"))
        and path.name.lower() not in _SYSTEM_FILES
        and Path(os.path.realpath(path)) not in skip
    )


def _files_under(folder: Path, skip: Collection[Path]) -> list[Path]:
    """A link to a folder is not followed, since it could lead in a circle."""
    files = []
    for path in _entries(folder, skip):
        files += _files_under(path, skip) if path.is_dir() and not path.is_symlink() else [path]
    return files


def _in_order(paths: Iterable[Path]) -> list[Path]:
    """As a file manager lists them, with 2 before 10."""
    return sorted(paths, key=lambda path: (re.sub(r"\d+", lambda n: n[0].zfill(20), path.name.lower()), path))


def _shown(name: str) -> str:
    """macOS stores accents apart from their letters, and on Linux a name need not be text at all."""
    return unicodedata.normalize("NFC", without_surrogates(name))


def _is_document(name: str) -> bool:
    """By its name, whether or not its kind can be read."""
    return PurePath(name).suffix.lower() in DOCUMENT_SUFFIXES | UNREAD_SUFFIXES


def _check_asset_size(files: int, total_bytes: int) -> None:
    if files > MAX_FILES:
        message = f"It has {files} files, and an asset may have {MAX_FILES}."
        raise BadInput("too_many_files", f"{message} If it holds many articles, annotate it as a folder.")
    if total_bytes > MAX_ASSET_BYTES:
        raise BadInput("media_too_large", f"Its files come to more than {MAX_ASSET_BYTES // 10**6} MB.")


async def store_asset(uploads: Uploads, owner: str, name: str, files: Sequence[File]) -> ListedAsset:
    """The same files always get the same id, by which a later batch finds what was paid for already."""
    upload_id = await asyncio.to_thread(_content_id, owner, files)
    with suppress(NotFound):
        stored = await uploads.renew(owner, upload_id)
        return ListedAsset(name=name, upload_id=upload_id, notes=stored.notes)
    try:
        _check_asset_size(len(files), sum(len(data) for _, data in files))
        text, media, notes = await asyncio.to_thread(_read, files)
    except BadInput as error:
        return ListedAsset(name=name, problem=error.message[:1000])
    asset = Asset(text, tuple(medium for _, medium in media), upload_id)
    await uploads.save(owner, asset, [file for file, _ in media], FOR_BATCHES, notes)
    return ListedAsset(name=name, upload_id=upload_id, notes=notes)


def _content_id(owner: str, files: Sequence[File]) -> str:
    digests = [(name, hashlib.sha256(data).hexdigest()) for name, data in files]
    return str(uuid.UUID(bytes=hashlib.sha256(ascii([owner, digests]).encode()).digest()[:16], version=4))


def _read(files: Sequence[File]) -> tuple[str, list[tuple[str, Medium]], tuple[str, ...]]:
    """A damaged file makes the whole asset unreadable, so that half of one is never paid for."""
    documents, media, left_out = [], [], []
    for name, data in files:
        suffix = PurePath(name).suffix.lower()
        if _is_document(name):
            documents.append((name, data))
            continue
        try:
            media.append((name, read_medium(data, name)))
        except BadInput as error:
            if suffix in _MEDIA_SUFFIXES or error.code == "media_too_large":
                raise
            if suffix:
                left_out.append(f"{name!r} is not text, HTML, PDF, a picture or a recording.")
            else:
                documents.append((name, data))
        check_media_size(sum(len(medium.data) for _, medium in media))
    if not documents and not media:
        raise BadInput("nothing_to_annotate", " ".join(left_out) or "It has no files.")
    return joined_text(documents), media, tuple(f"{note} It was left out." for note in left_out)
