"""A cut and a transcript as text that an editor can change, and a cut's words as subtitles.

A line is a type, a file with two timecodes or a photo's id with its seconds, and then any words.
"""

import hashlib
import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from app.cli.terminal import read_file
from app.common.text import file_text
from app.errors import BadInput
from app.reels.footage.log import FootageFile, frame_count
from app.reels.phrasing import one_line
from app.reels.shots import shots_of
from app.reels.views import Cut, Edit, ListedShot

_MAX_BYTES = 2_000_000
_CODE = r"\d\d:\d\d:\d\d[:;]\d\d"
_LINE = re.compile(
    rf"(?P<type>SOT|GV|CUTAWAY|OVER) (?:(?P<file>.+?) (?P<start>{_CODE}) (?P<end>{_CODE})"
    r"|(?P<id>h\d\S+|clip\d) (?P<seconds>\d+(?:\.\d+)?) ?s)(?: (?P<words>.*))?",
    re.IGNORECASE,
)
_CUT_HEADER = (
    "# A cut. Delete, move or add lines, and run the command again with --cut and this file.",
    "# The timecodes choose what plays, and the words are its subtitles. --transcript writes lines to add.",
    "# OVER covers the end of the speech on the line above, and elsewhere plays as a GV.",
)
_SIGNATURE = "# Written by Sameframe: "
_SUBTITLE_WIDTH = 42
# A player would read these as styles.
_INERT = str.maketrans("<>{}", "‹›()")


def cut_text(edit: Edit) -> str:
    return _signed([*_CUT_HEADER, *(line for cut in edit.cuts for line in lines_of(cut, edit))])


def lines_of(cut: Cut, edit: Edit) -> Iterator[str]:
    names = {file.id: file.name for file in edit.footage}
    if part := cut.excerpt:
        kind = "CUTAWAY" if part.muted and cut.type == "SOT" else cut.type
        yield _line(kind, names[part.file_id], part.source_in, part.source_out, cut.said)
    elif cut.shot_id:
        yield f"{cut.type:7}  {cut.shot_id}  {cut.seconds:.2f} s  {one_line(cut.text)}"
    if part := cut.cover:
        yield _line("OVER", names[part.file_id], part.source_in, part.source_out, "")


def transcript_text(files: Sequence[FootageFile]) -> str:
    lines = ["# Every shot of the footage, with a machine's unchecked transcript. Copy any line into a cut."]
    retaken = {(shot.origin, shot.logged) for shot in shots_of(None, {}, files) if shot.retaken}
    for file in files:
        lines.append("")
        for shot in file.shots:
            words = shot.transcript or (shot.reading.description if shot.reading else "")
            lines += ["# The next line is from a take that was done again."] * ((file.id, shot) in retaken)
            lines.append(_line(shot.type, file.name, shot.source_in, shot.source_out, words))
    return _signed(lines)


def _line(kind: str, name: str, source_in: str, source_out: str, words: str) -> str:
    return f"{kind:7}  {_spelling(name)}  {source_in}  {source_out}  {words}".rstrip()


def _spelling(text: str) -> str:
    return one_line(unicodedata.normalize("NFC", text), _MAX_BYTES)


def _signed(lines: Sequence[str]) -> str:
    text = "\n".join([*lines, "", _SIGNATURE])
    return f"{text}{hashlib.sha256(text.encode()).hexdigest()[:8]}\n"


def check_unedited(path: Path) -> None:
    """Raises BadInput if writing this file would lose someone's work."""
    text = read_file(path, _MAX_BYTES).decode(errors="replace") if path.exists() else ""
    if text and text != _signed(text.split("\n")[:-3]):
        advice = f"To use it as the cut, add --cut {path}. To replace it, delete it first."
        raise BadInput("file_edited", f"{path} has been edited, so it is left as it is. {advice}")


def read_cut(path: Path, files: Sequence[FootageFile]) -> list[ListedShot]:
    """Raises BadInput, which names the line."""
    shots, by_name = list[ListedShot](), {_spelling(file.name): file for file in files}
    for number, line in enumerate(file_text(read_file(path, _MAX_BYTES), str(path)).splitlines(), 1):
        if not (line := _spelling(line)) or line.startswith("#"):
            continue
        try:
            if not (found := _LINE.fullmatch(line)):
                raise ValueError("it should be like “SOT a.mov 10:00:01:00 10:00:05:00”, or start with #")
            shot = _listed(found, by_name)
        except ValueError as error:
            raise BadInput("bad_cut", f"Line {number} of {path} cannot be used: {error}.") from None
        if found["type"].upper() == "OVER" and shots and shots[-1].type == "SOT" and not shots[-1].cover:
            shot = shots.pop().model_copy(update={"cover": shot})
        shots.append(shot)
    if not shots:
        raise BadInput("bad_cut", f"{path} lists no shot.")
    return shots


def _listed(line: re.Match[str], files: dict[str, FootageFile]) -> ListedShot:
    kind = line["type"].upper().replace("OVER", "GV")
    if line["id"]:
        return ListedShot(type=kind, source=line["id"], seconds=float(line["seconds"]))
    if not (file := files.get(line["file"])):
        raise ValueError(f"--footage has no usable file called “{line['file']}”")
    start, end = file.frame_of(line["start"]), file.frame_of(line["end"])
    if not start < end <= file.frames:
        raise ValueError(f"its timecodes must rise, from {file.timecode(0)} to {file.timecode(file.frames)}")
    seconds = (end - start) / file.rate
    return ListedShot(type=kind, source=file.id, start=start, seconds=seconds, words=line["words"] or "")


def subtitles(edit: Edit) -> str:
    """SubRip, in up to two lines at a time."""

    def clock(seconds: float) -> str:
        whole, thousandths = divmod(round(seconds * 1000), 1000)
        return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02},{thousandths:03}"

    cues = enumerate(_cues(edit), 1)
    return "".join(f"{n}\n{clock(start)} --> {clock(end)}\n{text}\n\n" for n, (start, end, text) in cues)


def _cues(edit: Edit) -> Iterator[tuple[float, float, str]]:
    files = {file.id: file for file in edit.footage}
    for cut in (cut for cut in edit.cuts if cut.said):
        lines = textwrap.wrap(cut.said.translate(_INERT), _SUBTITLE_WIDTH)
        texts = ["\n".join(lines[at : at + 2]) for at in range(0, len(lines), 2)]
        # Each is timed by its place among the letters, since the editor may have corrected the words.
        places = np.cumsum([0, *(len(text) + 1 for text in texts[:-1])]) / (len(cut.said) + 1)
        starts = places * cut.seconds
        if part := cut.excerpt:
            file = files[part.file_id]
            if words := file.words_in(part.start, part.start + frame_count(cut.seconds, file.rate)):
                letters = [max(word.start - part.start, 0) / file.rate for word in words for _ in word.text]
                starts = np.take(letters, np.round(places * len(letters)).astype(int), mode="clip")
        marks = [cut.start + time for time in (*starts, cut.seconds)]
        yield from zip(marks, marks[1:], texts, strict=False)
