"""How well names are read from captions: `python -m benchmarks.names --help`.

The file is JSON Lines, gzipped or not, and each line is
`{"title": "Ada Example meets Sample", "people": ["Ada Example", "Bo Sample"]}`.
Half of the captions are for studying mistakes, and figures are reported from the other half.
"""

import gzip
import importlib
import random
import re
import textwrap
import time
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Annotated, NamedTuple

import typer
from pydantic import BaseModel
from rich.console import Console
from rich.table import Table

from app.evidence.captions import parse, surname
from app.evidence.people import Person, fold
from app.evidence.photos import Listing
from app.leads.links import LeadGraph
from app.leads.mentions import LIKELY, NAMED, Lead

Reader = Callable[[str], Iterable[str]]

WORDINGS: dict[str, Callable[[str], str]] = {
    "As written": str,
    "Title Case": lambda text: re.sub(r"(?<![\w'’-])\w", lambda letter: letter[0].upper(), text),
    "Cut short": lambda text: textwrap.shorten(text, 60, placeholder=" ...", break_on_hyphens=False),
    "CAPITALS": str.upper,
}


class Caption(NamedTuple):
    title: str
    people: tuple[str, ...]

    @property
    def is_for_study(self) -> bool:
        """By its first person, so that one person's captions mostly fall in one half."""
        return zlib.crc32(self.people[0].encode()) % 2 == 0

    def written_out(self, text: str) -> set[str]:
        """The folded names of its people that stand whole in this text."""
        return {name for name in whole_names(self.people) if f" {name} " in f" {fold(text)} "}


class _Line(BaseModel):
    title: str = ""
    people: tuple[str, ...]


def load(path: Path) -> list[Caption]:
    """The lines that have both a title and people."""
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            lines = [_Line.model_validate_json(line) for line in file if line.strip()]
    except (OSError, EOFError, ValueError) as error:
        raise typer.BadParameter(f"It is not JSON Lines of captions: {error}", param_hint="FILE") from error
    return [Caption(line.title, line.people) for line in lines if line.title and line.people]


def whole_names(names: Iterable[str]) -> set[str]:
    """Folded. A single word is never looked up, so it counts neither for nor against a reader."""
    return {fold(plain) for name in names if " " in (plain := name.partition(" (")[0].strip())}


def our_reader(least_chance: float) -> Reader:
    return lambda text: [g.spelling for g in parse.__wrapped__(text).guesses if g.chance >= least_chance]


def transformers_reader(model: str) -> Reader:
    importlib.import_module("torch").set_num_threads(1)
    pipeline = importlib.import_module("transformers").pipeline("ner", model, aggregation_strategy="first")
    return lambda text: [text[e["start"] : e["end"]] for e in pipeline(text) if e["entity_group"] == "PER"]


def score(
    read: Reader, captions: Iterable[Caption], wording: Callable[[str], str], everyone: Collection[str]
) -> tuple[str, list[str]]:
    """Precision and recall, and the mistakes. A guess is right if it is the name of anyone in the file."""
    counts, mistakes = Counter[str](), []
    for caption in captions:
        text = wording(caption.title)
        guessed, wanted = whole_names(read(text)), caption.written_out(text)
        wrong, missed = [name for name in guessed if name not in everyone], wanted - guessed
        counts.update(guessed=len(guessed), wrong=len(wrong), wanted=len(wanted), missed=len(missed))
        if wrong or missed:
            mistakes.append(f"{text}\n    wrong: {sorted(wrong)}, missed: {sorted(missed)}")
    precision = 1 - counts["wrong"] / max(1, counts["guessed"])
    recall = 1 - counts["missed"] / max(1, counts["wanted"])
    return f"{precision:.1%} / {recall:.1%}", mistakes


def known_people(captions: Collection[Caption]) -> str:
    """How often someone whom the source was asked about is recognised, by the way they are named."""
    found, total = Counter[str](), Counter[str]()
    for caption in captions:
        for name in caption.people:
            if whole_names([name]) & caption.written_out(caption.title):
                way = "by their whole name"
            elif surname(name) in fold(caption.title).split():
                way = "by their surname or part of their name"
            else:
                continue
            graph, person = LeadGraph(), Person(name, "Q1")
            graph.names.verify([person])
            graph.add([lead := Lead(Listing("benchmark", "url", title=caption.title), subjects=(person,))])
            total[way] += 1
            found[way] += person.id in graph.mentions(lead).likely
    return ", ".join(f"{found[way] / count:.1%} of {count:,} {way}" for way, count in sorted(total.items()))


def main(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="The labelled captions.")],
    study: Annotated[bool, typer.Option(help="Use the half for study, and print the mistakes.")] = False,
    sample: Annotated[int | None, typer.Option(min=1, help="Use only so many captions.")] = None,
    transformers: Annotated[
        list[str] | None, typer.Option(help="Also score this Hugging Face model.")
    ] = None,
) -> None:
    """Precision and recall of whole names. To compare with a model, install torch and transformers."""
    labelled = load(file)
    everyone = whole_names(name for caption in labelled for name in caption.people)
    captions = [caption for caption in labelled if caption.is_for_study == study]
    if not captions:
        raise typer.BadParameter("Too few lines have both a title and people.", param_hint="FILE")
    captions = random.Random(0).sample(captions, min(sample or len(captions), len(captions)))
    readers = {"Likely guesses": our_reader(LIKELY / NAMED), "All guesses": our_reader(0)}
    readers |= {model: transformers_reader(model) for model in transformers or ()}

    table = Table("Reader", *WORDINGS, "CPU ms", caption=f"Precision / recall, on {len(captions):,} captions")
    for name, read in readers.items():
        fold.cache_clear()
        started = time.process_time()
        scores = [score(read, captions, wording, everyone) for wording in WORDINGS.values()]
        milliseconds = (time.process_time() - started) * 1000 / len(captions) / len(WORDINGS)
        table.add_row(name, *(figures for figures, _ in scores), f"{milliseconds:.2f}")
        if study and name == "Likely guesses":
            print(*scores[0][1], sep="\n")
    Console(width=120).print(table)
    print(f"Someone who was asked about is recognised in {known_people(captions)}.")


if __name__ == "__main__":
    typer.run(main)
