import json

import pytest
import typer
from PIL import ExifTags, Image
from typer.testing import CliRunner

from app.cli.diagnose import screen
from tests.photos.drawings import scene, side_by_side


@pytest.fixture
def run(tmp_path):
    sideways = Image.Exif()
    sideways[ExifTags.Base.Orientation] = 6
    scene(1, (2400, 1500)).transpose(Image.Transpose.ROTATE_90).save(tmp_path / "gala.jpg", exif=sideways)
    side_by_side(1).save(tmp_path / "pair.jpg")
    scene(1, (16, 10)).save(tmp_path / "icon.png")
    (tmp_path / "page.jpg").write_text("<html>")
    app = typer.Typer()
    app.command()(screen)
    return lambda *arguments: CliRunner().invoke(app, arguments)


def test_json_gives_each_file_a_verdict_and_its_original_upright_size(run):
    result = run("./gala.jpg", "page.jpg", "pair.jpg", "icon.png", "absent.jpg", ".", "--json")

    reports = json.loads(result.stdout)
    assert result.exit_code == 0
    assert [(each["file"], each["verdict"], each["width"], each["height"]) for each in reports] == [
        ("./gala.jpg", "scene", 2400, 1500),
        ("page.jpg", "unreadable", None, None),
        ("pair.jpg", "composite", 640, 400),
        ("icon.png", "scene", 16, 10),
        ("absent.jpg", "unreadable", None, None),
        (".", "unreadable", None, None),
    ]
    assert reports[4]["reason"] == "It cannot be read: No such file or directory."


def test_without_json_it_prints_a_line_a_file(run):
    assert run("pair.jpg", "a\nb").stdout.splitlines() == [
        "composite   pair.jpg: A straight seam or gutter divides the picture 50% of the way across.",
        "unreadable  'a\\nb': It cannot be read: No such file or directory.",
    ]
