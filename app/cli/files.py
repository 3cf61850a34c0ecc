"""Reading the files that a command is given."""

from collections.abc import Iterable
from pathlib import Path

from app.errors import BadInput


def read_file(path: Path, most_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)
    except OSError as error:
        raise BadInput("bad_file", f"{path} cannot be read: {error.strerror}.") from None
    if len(data) > most_bytes:
        raise BadInput("bad_file", f"{path} is larger than {most_bytes / 10**6:g} MB.")
    return data


def read_media(paths: Iterable[Path]) -> list[tuple[str, bytes]]:
    """Each file's name and bytes, within the limit for one upload."""
    from app.annotations.media import MOST_MEDIA_BYTES, check_media_size

    files = []
    for path in paths:
        files.append((path.name, read_file(path, MOST_MEDIA_BYTES)))
        check_media_size(sum(len(data) for _, data in files))
    return files
