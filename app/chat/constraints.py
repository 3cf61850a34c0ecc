"""What a user may ask of a chain, beside its ends. Each kind is defined here.

A `Kind` in `KINDS` is understood in any message, remembered, applied to every later search, shown on the
search's card, and offered as a chip that removes it.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import ClassVar, Self

from app.budget import MAX_USD
from app.chains.views import SearchView
from app.common.shapes import Shape
from app.errors import BadInput
from app.evidence.filters import FIRST_YEAR, LAST_YEAR, PhotoFilter
from app.names.spotting import bare_name, is_as_typed, mention, reference
from app.search.request import MAX_AVOIDED, MAX_VIA, Options


class Kind(ABC):
    template: ClassVar[str]
    words: ClassVar[str]
    """A regular expression for stating it. A kind that names people has phrases in `words.toml` instead."""
    most: ClassVar[int] = 1
    """How many may hold at once. If only one may, a new one replaces the old."""
    names_people: ClassVar[bool] = False
    """Its values are mentions, which are checked first. It ends with the pair that it was about."""
    ordered: ClassVar[bool] = False
    """Its values are one list, from A's end to B's, which a message replaces whole."""

    def read(self, found: re.Match[str]) -> str:
        """The value that `words` matched. It must not raise: `apply` refuses a bad one."""
        return found.groupdict().get("value") or ""

    def phrase(self, value: str) -> str:
        """The usual way to state it, which `words` must match."""
        return self.template.format(value)

    @abstractmethod
    def apply(self, options: Options, values: Sequence[str]) -> Options:
        """The options with exactly these values, which may be none. Raises BadInput."""

    @abstractmethod
    def held_by(self, search: SearchView) -> Iterable[str]:
        """The values that a search was made with."""


class Avoid(Kind):
    template = "without {}"
    most = MAX_AVOIDED
    names_people = True

    def apply(self, options: Options, values: Sequence[str]) -> Options:
        return options.model_copy(update={"avoid": tuple(map(reference, values))})

    def held_by(self, search: SearchView) -> Iterable[str]:
        return map(mention, search.avoided)


class Via(Kind):
    template = "via {}"
    most = MAX_VIA
    names_people = True
    ordered = True

    def apply(self, options: Options, values: Sequence[str]) -> Options:
        if len(values) >= options.hop_limit:
            raise BadInput("bad_via", f"That takes more hops than the limit of {options.hop_limit}.")
        return options.model_copy(update={"via": tuple(map(reference, values))})

    def held_by(self, search: SearchView) -> Iterable[str]:
        return map(mention, search.via)


_PHOTOS = r"(?:photo(?:graph)?s|pictures|pics|images|ones)"
_ONLY = r"(?:(?:use|using|with) )?(?:(?:only|just) )?(?:(?:use|using|with) )?"
_FREE = r"(?:free(?:ly)?|open(?:ly)?|cc)[ -]licen[cs]ed?|creative commons(?: licen[cs]ed?)?"


class FreeOnly(Kind):
    template = "with only free photos"
    words = (
        rf"{_ONLY}(?:(?:{_FREE}|free|cc) {_PHOTOS}|(?:{_PHOTOS} (?:with|under) )?(?:an? )?(?:{_FREE})s?"
        rf"|{_PHOTOS} that are (?:{_FREE}|free))(?: only)?|free[ -]only|only free$"
    )

    def apply(self, options: Options, values: Sequence[str]) -> Options:
        return options.model_copy(update={"free_only": bool(values)})

    def held_by(self, search: SearchView) -> Iterable[str]:
        return [""] if search.options.free_only else []


class Taken(Kind):
    """Its value is the first year and the last, either of which may be missing: `2005-2015` or `2005-`."""

    words = (
        rf"{_ONLY}(?:{_PHOTOS} )?(?:(?:taken|dated|shot) )?(?:"
        r"(?:(?:between|from|in|during) )?(?:the years )?(?P<first>\d{4})"
        r"(?: ?[-–—] ?| (?:and|to|until|till|through) )(?P<last>\d{4})"
        r"|(?:(?:in|from|between) )?(?P<onwards>\d{4})"
        r" (?:(?:or|and) (?:later|after|newer)|onwards?|on$|(?:and|to|until) (?:today|now|the present))"
        r"|no (?:older|earlier) than (?P<oldest>\d{4})|no (?:newer|later) than (?P<newest>\d{4})"
        r"|(?:(?:in|from) )?(?P<back>\d{4}) (?:or|and) (?:earlier|before|older)"
        r"|(?:in|from|during) (?:the (?P<decade>\d{3}0)['’]?s|(?P<year>\d{4}))"
        r"|(?:from )?(?:(?:,? (?:and |but )?)?(?:since (?P<since>\d{4})|after (?P<after>\d{4})"
        r"|(?:until|till|up to) (?P<until>\d{4})|before (?P<before>\d{4}))){1,2}"
        r")(?! ?(?:dollars|cents|usd))(?: only)?"
    )

    def read(self, found: re.Match[str]) -> str:
        def year(**shifts: int) -> str:
            return next((str(int(found[name]) + by) for name, by in shifts.items() if found[name]), "")

        first = year(first=0, onwards=0, oldest=0, decade=0, year=0, since=0, after=1)
        return f"{first}-{year(last=0, back=0, newest=0, decade=9, year=0, until=0, before=-1)}"

    def phrase(self, value: str) -> str:
        return f"with photos taken {self._filter(value).period}"

    def apply(self, options: Options, values: Sequence[str]) -> Options:
        wanted = self._filter(values[0] if values else "-")
        first, last = wanted.taken_from, wanted.taken_to
        if any(year is not None and not FIRST_YEAR <= year <= LAST_YEAR for year in (first, last)):
            raise BadInput("invalid_input", f"A year must be from {FIRST_YEAR} to {LAST_YEAR}.")
        if wanted.fault:
            raise BadInput("invalid_input", wanted.fault)
        return options.model_copy(update={"taken_from": first, "taken_to": last})

    def held_by(self, search: SearchView) -> Iterable[str]:
        first, last = search.options.taken_from, search.options.taken_to
        return [f"{first or ''}-{last or ''}"] if first or last else []

    def _filter(self, value: str) -> PhotoFilter:
        first, last = (int(year) if year else None for year in value.split("-", 1))
        return PhotoFilter(taken_from=first, taken_to=last)


_AT_MOST = (
    r"(?:(?:with|on|set|use|raise|increase|lower|reduce|change|make) )?"
    r"(?:(?:a|the|my) )?(?:budget|limit|cap)(?::| of| is| to)?"
    r"|(?:without spending|do(?: not|n['’]?t) spend) (?:more than|over)"
    r"|(?:(?:for|with|spend(?:ing)?|keep it) )?"
    r"(?:at most|under|less than|not? more than|up to|within|max(?:imum)?)"
    r"|for|spend(?:ing)?(?: only)?"
)
_AMOUNT = r"-?(?:\d+(?:[.,]\d+)*|\.\d+)"


class Dollars(Kind):
    template = "for at most ${}"
    # "50 Cent" is a name, so cents are a budget only in the plural.
    words = (
        rf"(?:(?:{_AT_MOST}) )?(?:(?:with |on )?an? )?(?:(?P<sign>-?(?:US)?[$€£]) ?(?P<signed>{_AMOUNT})"
        rf"|(?P<amount>{_AMOUNT}|an?|one) ?(?P<unit>[$¢€£]|dollars?|bucks?|usd|euros?|pounds|cents"
        r"|(?:(?<=\b1 )|(?<=\bone )|(?<=\ba ))cent))(?: (?:budget|limit|max(?:imum)?|at most|or less|tops))?"
    )

    def read(self, found: re.Match[str]) -> str:
        amount, unit = found["signed"] or found["amount"], (found["sign"] or found["unit"]).lower()
        amount = "1" if amount.isalpha() else amount
        if not re.fullmatch(r"\d*\.?\d+", amount) or unit.startswith(("-", "€", "£", "euro", "pound")):
            return "?"
        return self._value(Decimal(amount) / (100 if unit.startswith(("¢", "cent")) else 1))

    def apply(self, options: Options, values: Sequence[str]) -> Options:
        if values and (values[0] == "?" or float(values[0]) > MAX_USD):
            advice = f"Give the budget in US dollars, from 0 to {MAX_USD}, such as “for at most $0.50”."
            raise BadInput("invalid_input", advice)
        budgets = options.budgets.model_copy(update={"usd": float(values[0]) if values else None})
        return options.model_copy(update={"budgets": budgets})

    def held_by(self, search: SearchView) -> Iterable[str]:
        usd = search.options.budgets.usd
        return [] if usd is None else [self._value(Decimal(str(usd)))]

    def _value(self, usd: Decimal) -> str:
        whole, _, fraction = f"{usd.normalize():f}".partition(".")
        return f"{whole}.{fraction:0<2}" if fraction else whole


KINDS: dict[str, Kind] = {
    "via": Via(),
    "avoid": Avoid(),
    "free": FreeOnly(),
    "taken": Taken(),
    "usd": Dollars(),
}
"""By the name that is stored with a conversation."""


class Constraint(Shape):
    kind: str
    value: str = ""

    @property
    def names_people(self) -> bool:
        return KINDS[self.kind].names_people

    def about(self, name: str) -> Self:
        """The same kind, for another person. One that names nobody stays as it is."""
        return self.model_copy(update={"value": name}) if self.names_people else self

    @property
    def subject(self) -> tuple[str, str]:
        """Two constraints on the same subject cannot both hold."""
        return self.kind, reference(self.value) if self.names_people else ""

    @property
    def phrase(self) -> str:
        """As a message would state it."""
        return KINDS[self.kind].phrase(self.value)

    @property
    def label(self) -> str:
        words = in_words((self,))
        return words[:1].upper() + words[1:]


Constraints = tuple[Constraint, ...]


def cut_constraints(text: str) -> tuple[str, Constraints]:
    """The message without the constraints that name nobody, and those."""
    stated = []
    for name, kind in KINDS.items():
        if not kind.names_people:
            words = re.compile(rf"(?<![\w$])(?:{kind.words})(?!\w)", re.IGNORECASE)
            stated += [Constraint(kind=name, value=kind.read(found)) for found in words.finditer(text)]
            text = words.sub(",", text)
    return text, tuple(stated)


def held_by(search: SearchView) -> Constraints:
    held = (Constraint(kind=name, value=each) for name in KINDS for each in KINDS[name].held_by(search))
    return tuple(dict.fromkeys(held))


def combined(earlier: Constraints, stated: Constraints) -> Constraints:
    """Raises BadInput if one of them cannot hold, or if there would be too many of one kind."""
    replaced = {each.kind for each in stated if KINDS[each.kind].ordered}
    # The last word on a person stands: "without Cy" takes the place of "via Cy".
    named = {each.subject[1] for each in stated if each.names_people}
    kept = (each for each in earlier if each.kind not in replaced and each.subject[1] not in named)
    every = {each.subject: each for each in (*kept, *stated)}
    for name, kind in KINDS.items():
        if sum(each.kind == name for each in every.values()) > kind.most:
            raise BadInput("invalid_input", f"At most {kind.most} people can follow “{kind.phrase('…')}”.")
    applied(Options(), stated)
    return tuple(every.values())


def turned_round(constraints: Constraints) -> Constraints:
    """For the same chain, from its other end."""
    backwards = (each for each in reversed(constraints) if KINDS[each.kind].ordered)
    return tuple(next(backwards) if KINDS[each.kind].ordered else each for each in constraints)


def for_any_pair(constraints: Constraints) -> Constraints:
    return tuple(each for each in constraints if not each.names_people)


def applied(options: Options, constraints: Constraints) -> Options:
    """The options under these constraints and no others. Raises BadInput."""
    for name, kind in KINDS.items():
        options = kind.apply(options, [each.value for each in constraints if each.kind == name])
    if any(is_as_typed(each.value) for each in constraints):
        return options.model_copy(update={"as_typed": True})
    return options


def in_words(constraints: Constraints) -> str:
    """As people read them, with no mark on a name: "without Ada, without Bo"."""
    return ", ".join(each.about(bare_name(each.value)).phrase for each in constraints)


def stating(message: str, constraints: Constraints) -> str:
    """`message` with the constraints after it."""
    return f"{message} {', '.join(each.phrase for each in constraints)}".strip()
