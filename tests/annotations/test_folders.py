"""Which files of a folder make which assets."""

import os

import pytest

from app.annotations.folders import find_assets
from app.errors import BadInput


def write(folder, *names, size=1):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"x" * size)


def files_by_asset(folder, skip=()):
    return [(asset.name, [name for name, _ in asset.read(skip)[0]]) for asset in find_assets(folder, skip)]


def test_each_subfolder_or_lone_file_is_an_asset_and_media_go_with_the_document_they_are_named_after(
    tmp_path,
):
    write(tmp_path, "day 10/a.txt", "day 2/a.pdf", "day 2/more/b.jpg", "day 2/.DS_Store", "day 2/Thumbs.db")
    write(tmp_path, "gala.txt", "gala.jpg", "gala-2.html", "gala-2_a.png", "galaxy.jpg", "Zoe\u0308.md")
    write(tmp_path, "results.csv", ".git/config", "__MACOSX/._gala.txt", "~$gala.docx")

    assert files_by_asset(tmp_path, {tmp_path / "results.csv"}) == [
        ("day 2", ["a.pdf", "more/b.jpg"]),
        ("day 10", ["a.txt"]),
        ("gala-2.html", ["gala-2.html", "gala-2_a.png"]),
        ("gala.txt", ["gala.txt", "gala.jpg"]),
        ("galaxy.jpg", ["galaxy.jpg"]),
        ("Zoë.md", ["Zoë.md"]),
    ]


def test_a_page_that_a_browser_saved_keeps_its_photos_and_notes_the_rest(tmp_path):
    write(tmp_path, "Regatta.html", "Regatta_files/logo.png", *(f"Regatta_files/{n}.js" for n in range(30)))
    write(tmp_path, "Regatta_files/boats.jpg", size=90_000)

    (asset,) = find_assets(tmp_path, ())
    files, (note,) = asset.read(())

    assert [name for name, _ in files] == ["Regatta.html", "Regatta_files/boats.jpg"]
    assert "31 other files" in note


def test_an_asset_that_cannot_be_read_from_the_disk_says_why(tmp_path):
    write(tmp_path, *(f"a year/{n}.txt" for n in range(21)), "circle/a.txt")
    (tmp_path / "circle/again").symlink_to(tmp_path / "circle")
    (tmp_path / "gone.txt").symlink_to(tmp_path / "nowhere")
    os.mkfifo(tmp_path / "pipe.txt")
    causes = ("21 files", "'again' is not an ordinary file", "No such file", "not an ordinary file")

    for asset, cause in zip(find_assets(tmp_path, ()), causes, strict=True):
        with pytest.raises(BadInput, match=cause):
            asset.read(())
