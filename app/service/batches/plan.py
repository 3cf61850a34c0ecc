"""Turns the names in a batch into people, before anything is spent."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from app.common.callers import Caller
from app.common.shapes import Shape
from app.errors import BadInput, ServiceError, UnresolvedName
from app.evidence.people import Person
from app.names.lists import given_name_first
from app.search.request import Options
from app.service.batches.views import NameProblem
from app.service.people import People, require_not_avoided, require_passable, require_two_people

# Wikidata gives the records of this many people in one call, where one at a time would take a call each.
_NAMES_AT_ONCE = 10
_STATUSES: dict[str, NameProblem] = {"unknown_name": "unknown", "ambiguous_name": "ambiguous"}


class RowProblem(Shape):
    status: NameProblem
    message: str
    choices: tuple[Person, ...] = ()

    @classmethod
    def of(cls, error: BadInput) -> "RowProblem":
        choices = error.choices if isinstance(error, UnresolvedName) else ()
        return cls(status=_STATUSES.get(error.code, "invalid"), message=error.message, choices=choices)


class PlannedRow(Shape):
    typed_a: str
    typed_b: str
    a: Person | None = None
    b: Person | None = None
    problem: RowProblem | None = None
    search_row: int | None = None
    """The number of the row whose search answers it: its own, unless an earlier row has the same pair."""


class Plan(Shape):
    """What the batch's job holds."""

    rows: tuple[PlannedRow, ...]
    to: Person | None = None
    options: Options
    avoided: tuple[Person, ...] = ()
    via: tuple[Person, ...] = ()
    resolved: bool = False


class ListResolver:
    def __init__(self, people: People, caller: Caller, *, as_typed: bool) -> None:
        self._people = people
        self._caller = caller
        self._as_typed = as_typed

    async def person(self, typed: str) -> Person:
        """Raises BadInput, or ServiceError if the name cannot be checked."""
        turned = given_name_first(typed)
        if turned:
            try:
                return await self._checked(turned)
            except UnresolvedName as error:
                if error.code != "unknown_name":
                    raise
                # A few names, such as "Tyler, the Creator", have a comma of their own.
                with suppress(UnresolvedName):
                    return await self._checked(typed)
                if not self._as_typed:
                    raise
        return await self._checked(turned or typed, as_typed=self._as_typed)

    async def resolve(self, plan: Plan, on_progress: Callable[[int, int], None]) -> Plan:
        """Raises ServiceError if the names cannot be checked."""
        known: dict[str, Person | RowProblem] = {plan.rows[0].typed_b: plan.to} if plan.to else {}
        typed = dict.fromkeys(name for row in plan.rows for name in (row.typed_a, row.typed_b))
        names = [name for name in typed if name not in known]
        for start in range(0, len(names), _NAMES_AT_ONCE):
            on_progress(start, len(names))
            known |= await self._resolve_some(names[start : start + _NAMES_AT_ONCE])
        on_progress(len(names), len(names))

        first_rows: dict[tuple[str, str], int] = {}
        rows = []
        for number, row in enumerate(plan.rows, 1):
            planned = _paired(row, known[row.typed_a], known[row.typed_b], plan)
            if planned.a and planned.b and not planned.problem:
                search_row = first_rows.setdefault((planned.a.id, planned.b.id), number)
                planned = planned.model_copy(update={"search_row": search_row})
            rows.append(planned)
        return plan.model_copy(update={"rows": tuple(rows), "resolved": True})

    async def _resolve_some(self, names: Sequence[str]) -> dict[str, Person | RowProblem]:
        # This only fills the cache, since it stops at the first name that is in doubt.
        with suppress(BadInput, ServiceError):
            spellings = [given_name_first(name) or name for name in names]
            await self._people.listed(self._caller, spellings, as_typed=True)
        found: dict[str, Person | RowProblem] = {}
        for name in names:
            try:
                found[name] = await self.person(name)
            except BadInput as error:
                found[name] = RowProblem.of(error)
        return found

    async def _checked(self, name: str, *, as_typed: bool = False) -> Person:
        (person,) = await self._people.listed(self._caller, [name], as_typed=as_typed)
        # While Wikidata is down a name comes back as typed. One search may risk that, but not hundreds.
        if person.id.startswith("name:") and not as_typed:
            if self._as_typed:
                raise UnresolvedName("unknown_name", "Wikidata is not answering.", typed=name)
            raise ServiceError(
                "wikidata",
                "unavailable",
                "Wikidata is not answering, so the names cannot be checked. Nothing has been spent.",
                remedy="Try again in a few minutes, or search for the names as typed (--as-typed).",
                retryable=True,
            )
        return person


def _paired(row: PlannedRow, a: Person | RowProblem, b: Person | RowProblem, plan: Plan) -> PlannedRow:
    problem = next((end for end in (a, b) if isinstance(end, RowProblem)), None)
    if isinstance(a, RowProblem) and isinstance(b, RowProblem) and a != b:
        problem = RowProblem(
            status=a.status, message=f"{a.message} {b.message}", choices=(*a.choices, *b.choices)
        )
    if isinstance(a, Person) and isinstance(b, Person):
        try:
            require_two_people(a, b)
            require_not_avoided((a, b), plan.avoided)
            require_passable(plan.via, (a, b), plan.avoided)
        except BadInput as error:
            problem = RowProblem.of(error)
    first, second = (end if isinstance(end, Person) else None for end in (a, b))
    return row.model_copy(update={"a": first, "b": second, "problem": problem})
