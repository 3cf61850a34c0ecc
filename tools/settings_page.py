"""Rewrites the tables in docs/settings.md: `python -m tools.settings_page`.

The names and defaults come from app/settings.py, and the order and meanings from .env.example. There, each
paragraph is a heading, or a comment and then the settings that it explains.
"""

import re
from pathlib import Path

from app.settings import PREFIX, Settings

ROOT = Path(__file__).parents[1]
EXAMPLE, PAGE = ROOT / ".env.example", ROOT / "docs/settings.md"
MARK = "<!-- `python -m tools.settings_page` writes the rest of this page. -->\n"
_HEADING = "# --- "
_ASSIGNMENT = re.compile(r"^(?:# )?([A-Z_]+)=(.*)\n?", re.MULTILINE)
# These depend on the machine or on other settings, so their comments say what they are.
_WORKED_OUT = ("mode", "data_dir")


def defaults() -> dict[str, str]:
    """By variable, as they would be written in `.env`."""
    return {
        PREFIX + name.upper(): ""
        if name in _WORKED_OUT or field.default in (None, ())
        else str(field.default).lower()
        for name, field in Settings.model_fields.items()
    }


def tables(example: str) -> str:
    """Raises ValueError unless the example explains each setting, and shows its default."""
    shown = {name: value for name, value in _ASSIGNMENT.findall(example) if name.startswith(PREFIX)}
    if wrong := sorted({name for name, _ in shown.items() ^ defaults().items()}):
        raise ValueError(f".env.example and app/settings.py disagree about {', '.join(wrong)}.")
    lines = []
    for paragraph in example[example.index(_HEADING) :].split("\n\n"):
        if paragraph.startswith(_HEADING):
            lines += ["", f"## {paragraph.removeprefix(_HEADING)}", "", "| Setting | Meaning |", "|---|---|"]
            continue
        settings = _ASSIGNMENT.findall(paragraph)
        names = "<br>".join(f"`{name}={value}`" if value else f"`{name}`" for name, value in settings)
        comment = _ASSIGNMENT.sub("", paragraph).splitlines()
        if not comment:
            raise ValueError(f".env.example has no comment above {settings[0][0]}.")
        lines.append(f"| {names} | {' '.join(line.removeprefix('# ') for line in comment)} |")
    return "\n".join([*lines, ""])


def page() -> str:
    opening = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
    return opening + MARK + tables(EXAMPLE.read_text(encoding="utf-8"))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
