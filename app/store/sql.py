"""Column types, conversions and statements that behave alike on SQLite and PostgreSQL."""

import hashlib
import json
import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from pydantic import BaseModel
from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    Dialect,
    Integer,
    Row,
    Table,
    Text,
    TypeDecorator,
    bindparam,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

Json = dict[str, Any]
AnyRow = Row[*tuple[Any, ...]]

# SQLite numbers rows by itself only in a column declared INTEGER, which there has 64 bits.
Serial = BigInteger().with_variant(Integer, "sqlite")

# A PostgreSQL index entry holds about 2,700 bytes.
_LONGEST_KEY = 200
# Money is stored in whole micro-dollars, so that sums are exact.
_MICRO = 1_000_000


def storable(text: str) -> str:
    """PostgreSQL refuses NUL."""
    return text.replace("\0", "\ufffd")


def indexable(text: str) -> str:
    """The text itself if an index can hold it, else a digest that stands for it."""
    if len(text) <= _LONGEST_KEY and text.isprintable():
        return text
    return hashlib.sha256(text.encode()).hexdigest()


def to_json(value: BaseModel | Mapping[str, Any] | Sequence[Any]) -> str:
    if isinstance(value, BaseModel):
        return value.model_dump_json()
    return storable(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


class StorableText(TypeDecorator[str]):
    """Text from outside."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and storable(value)


class Key(TypeDecorator[str]):
    """Text from outside that rows are found by."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and indexable(value)


class _Many(TypeDecorator[Collection[Any]]):
    impl = Text
    cache_ok = True

    def load_dialect_impl(self, dialect: Dialect) -> Any:
        return Text() if dialect.name == "sqlite" else postgresql.ARRAY(self.item)

    def __init__(self, item: type[Text] | type[BigInteger]) -> None:
        super().__init__()
        self.item = item

    def process_bind_param(self, value: Collection[Any] | None, dialect: Dialect) -> Any:
        items = list(map(indexable, value or ()) if self.item is Text else value or ())
        return json.dumps(items, ensure_ascii=False) if dialect.name == "sqlite" else items


class _Among(FunctionElement[bool]):
    inherit_cache = True


@compiles(_Among, "sqlite")
def _among_json(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, values = (compiler.process(clause, **options) for clause in element.clauses)
    return f"({column} IN (SELECT value FROM json_each({values})))"


@compiles(_Among, "postgresql")
def _among_array(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, values = (compiler.process(clause, **options) for clause in element.clauses)
    return f"({column} = ANY({values}))"


def among(column: ColumnElement[Any], name: str) -> ColumnElement[bool]:
    """`IN` with the whole list as one parameter, so it is prepared once and has no limit on length."""
    item = BigInteger if isinstance(column.type, Integer) else Text
    return _Among(column, bindparam(name, type_=_Many(item)))


class Upsert:
    """An insert that, where the primary key is taken, overwrites the named columns and nothing else."""

    def __init__(self, table: Table, *overwrite: str) -> None:
        self._statements = {
            name: insert.on_conflict_do_update(
                index_elements=list(table.primary_key), set_={c: insert.excluded[c] for c in overwrite}
            )
            if overwrite
            else insert.on_conflict_do_nothing()
            for name, insert in (("sqlite", sqlite.insert(table)), ("postgresql", postgresql.insert(table)))
        }

    def one(self, connection: Connection, **row: Any) -> bool:
        """Whether it wrote the row."""
        statement = self._statements[connection.dialect.name]
        return connection.execute(statement, row, execution_options={"preserve_rowcount": True}).rowcount > 0

    def many(self, connection: Connection, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            connection.execute(self._statements[connection.dialect.name], rows)


def to_micro(usd: float) -> int:
    """Rounded up, so that no paid call counts as free. Floating-point dust is not a fraction."""
    return math.ceil(round(usd * _MICRO, 3))


def to_usd(micro: int) -> float:
    return int(micro) / _MICRO
