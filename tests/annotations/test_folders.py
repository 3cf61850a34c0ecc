"""Which files of a folder make which assets."""

import json
import os

from app.annotations.files import find_assets


def test_each_subfolder_or_lone_file_is_an_asset_and_media_go_with_the_document_they_are_named_after():
    paths = ["day 10/a.txt", "day 2/a.pdf", "day 2/more/b.jpg", "day 2/.DS_Store", "day 2/Thumbs.db"]
    paths += ["gala.txt", "gala.jpg", "gala-2.html", "gala-2_a.png", "galaxy.jpg"]
    paths += [".git/config", "__MACOSX/._gala.txt", "~$gala.docx"]

    assert [(asset.name, asset.paths) for asset in find_assets(dict.fromkeys(paths, 1))] == [
        ("day 2", ["day 2/a.pdf", "day 2/more/b.jpg"]),
        ("day 10", ["day 10/a.txt"]),
        ("gala-2.html", ["gala-2.html", "gala-2_a.png"]),
        ("gala.txt", ["gala.txt", "gala.jpg"]),
        ("galaxy.jpg", ["galaxy.jpg"]),
    ]


def test_a_page_that_a_browser_saved_keeps_its_photos_and_notes_the_rest():
    small = ["Regatta.html", "Regatta_files/logo.png", *(f"Regatta_files/{n}.js" for n in range(30))]

    (asset,) = find_assets(dict.fromkeys(small, 1) | {"Regatta_files/boats.jpg": 90_000})

    assert asset.paths == ["Regatta.html", "Regatta_files/boats.jpg"]
    assert "31 other files" in asset.notes[0]


def test_an_asset_that_cannot_be_read_from_the_disk_says_why(sameframe, tmp_path):
    folder = tmp_path / "archive"
    for name in (*(f"a year/{n}.txt" for n in range(21)), "circle/a.txt", "Zoe\u0308.md"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("Words.")
    (folder / "circle/again").symlink_to(folder / "circle")
    (folder / "gone.txt").symlink_to(folder / "nowhere")
    os.mkfifo(folder / "pipe.txt")

    *unreadable, last = json.loads(sameframe("annotate", "run", "context", folder, "--json")[1])["rows"]

    for row, cause in zip(unreadable, ("21 files", "circle/again", "gone.txt", "pipe.txt"), strict=True):
        assert cause in row["problem"]
    assert (last["file"], last["status"]) == ("Zoë.md", "done")
