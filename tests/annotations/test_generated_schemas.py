"""Schemas as Pydantic, Zod and Open Politics HQ write them: each is accepted and enforced."""

import json
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum, IntEnum
from typing import Annotated, Any, Literal, NamedTuple
from uuid import UUID as Uuid

import pytest
from pydantic import BaseModel, ConfigDict, Field, HttpUrl, RootModel, ValidationError, create_model

from app.annotations import demo
from app.annotations.engine import Engine, Skipped
from app.annotations.schemas import AnnotationSchema, RunOptions
from app.common.llm import Asset, Medium, Reply
from tests.annotations.samples import TEXT, UUID, fields, picture

IMAGE = Medium("image", picture(), "image/jpeg")
ASSET = Asset("A gala at the town hall.", (IMAGE,))
NUMBER, NULL, PLACE = {"type": "number"}, {"type": "null"}, fields(town=TEXT)
NOTHING = object()


def engine_for(json_schema, mode="NONE"):
    return Engine(AnnotationSchema(name="T", json_schema=json_schema), RunOptions(justification_mode=mode))


def read(engine, answer):
    return engine.read(Reply(json.dumps(answer), 0), ASSET)


def value_of(engine, given):
    annotations = read(engine, {"document": {"x": given}}).annotations
    return annotations[0].value["x"] if annotations else NOTHING


def demonstrated(engine):
    reading = read(engine, demo.answer(engine.prompt(ASSET)))
    assert (reading.skipped, reading.unanswered) == (Skipped(), ())
    return reading.annotations[0].value


class Place(BaseModel):
    town: str


class Talk(BaseModel):
    kind: Literal["talk"] = "talk"
    minutes: int | None = None


class Meal(BaseModel):
    kind: Literal["meal"] = "meal"
    courses: int | None = None


class Tone(Enum):
    WARM = "warm"


class Stars(IntEnum):
    ONE = 1


class Point(NamedTuple):
    across: float
    place: Place


class Tagged(BaseModel):
    model_config = ConfigDict(extra="allow", json_schema_extra={"owner": "desk"})

    votes: int = Field(alias="2024 votes (%)", deprecated=True, examples=[3])


@pytest.mark.parametrize(
    ("kind", "good", "bad"),
    [
        (Annotated[Talk | Meal, Field(discriminator="kind")], {"kind": "meal", "courses": 3}, "meal"),
        (list[Talk | Meal] | None, [{"kind": "meal"}, {"kind": "talk", "minutes": 9}], [1]),
        (Annotated[Place, Field(description="Where.")], {"town": "Ys"}, {}),
        (Annotated[Tone | None, Field(title="Tone")], "warm", "cold"),
        (Stars, 1, 2),
        (Literal["a", 1, None], None, "b"),
        (dict[str, int], {"a": 1}, {"a": "1"}),
        (Annotated[dict[Tone, list[Place]], Field(min_length=1)], {"warm": [{"town": "Ys"}]}, {"cold": []}),
        (dict[Annotated[str, Field(pattern="^k")], float], {"k1": 1.5}, {"j": 1.5}),
        (dict[str, Any], {"a": [1, {"b": None}]}, []),
        (list[Any], [1, "a", {"b": 2}], {}),
        (tuple[int, str], [1, "a"], ["a", 1]),
        (tuple[int, ...], [1, 2], [1.5]),
        (Point, [0.5, {"town": "Ys"}], [0.5]),
        (Annotated[set[Tone | int], Field(min_length=3)], ["warm", 1, 2], [1, 1, 2]),
        (RootModel[list[str]], ["a"], "a"),
        (Tagged, {"2024 votes (%)": 3}, {}),
        (Annotated[Decimal, Field(max_digits=5, decimal_places=2)], "12.50", [12]),
        (Annotated[float, Field(gt=0, lt=1)], 0.5, 1),
        (Annotated[float, Field(lt=0, multiple_of=0.1)], -0.3, -0.35),
        (Annotated[int, Field(gt=1900, multiple_of=4)], 2024, 2023),
        (Annotated[int, Field(le=-5)], -(2**60) - 1, 0),
        (Annotated[str, Field(pattern=r"^[A-Z]{2}-\d{3,4}$")], "AB-123", "ab-123"),
        (Annotated[str, Field(min_length=90)], "a" * 90, "a"),
        (Annotated[str, Field(max_length=2, json_schema_extra={"unit": "code"})], "no", "nor"),
        (Annotated[list[Place], Field(min_length=2, max_length=2)], [{"town": "Ys"}] * 2, []),
        (date, "2024-05-03", 3),
        (datetime, "2024-05-03T10:00:00Z", 3),
        (time, "10:00:00", 3),
        (timedelta, "P1D", []),
        (HttpUrl, "https://example.org/", ""),
        (Uuid, "123e4567-e89b-42d3-a456-426614174000", 3),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_pydantic_field_is_enforced(kind, good, bad):
    document = create_model("Document", x=kind)
    contract = create_model("Contract", document=document, per_image=(list[Place] | None, None))
    engine = engine_for(contract.model_json_schema())

    assert (value_of(engine, good), value_of(engine, bad)) == (good, NOTHING)
    assert value_of(engine_for(contract.model_json_schema(), "ALL_WITH_GLOBAL_PROMPT"), good) == good


@pytest.mark.parametrize(
    ("field", "good", "bad"),
    [
        (TEXT | {"pattern": r"^(?!\.)(?!.*\.\.)[\w.]+@([a-z]+\.)+[a-z]{2,}$"}, "a@b.no", "a..b@b.no"),
        (TEXT | {"pattern": r"^(?=.*\d)\w+$", "minLength": 6}, "abcde1", "abcdef"),
        (TEXT | {"pattern": r"^(?=a)(a|aa)+$"}, "aaa", "a" * 500 + "!"),
        (TEXT | {"pattern": "|".join(f"^{n:03}$" for n in range(80))}, "079", "080"),
        (TEXT | {"allOf": [{"pattern": r"^a\/"}, {"pattern": r"z\.$"}, {"pattern": r"\-"}]}, "a/-z.", "a/z."),
        (TEXT | {"anyOf": [{"format": "ipv4"}, {"format": "ipv6"}]}, "192.0.2.1", 1),
        (TEXT | {"not": {"const": "none"}}, "some", "none"),
        ({"type": "integer", "minimum": 0, "exclusiveMinimum": True}, 1, 0),
        (TEXT | {"enum": ["a"], "nullable": True}, None, "b"),
        ({"type": "array", "items": [NUMBER, TEXT], "additionalItems": False}, [1, "a"], [1, "a", 2]),
        ({"type": "array", "items": [TEXT], "additionalItems": NUMBER, "minItems": 2}, ["a", 1], ["a", "b"]),
        ({"type": "array", "items": {"anyOf": [{"not": {}}, TEXT]}, "readOnly": True}, ["a"], [None]),
        ({"type": "object", "additionalProperties": NUMBER, "required": ["a"]}, {"a": 1, "b": 2}, {"b": 2}),
        (PLACE | {"additionalProperties": NUMBER}, {"town": "Ys", "n": 1}, {"town": "Ys", "n": "1"}),
        (
            {"allOf": [PLACE, fields(n=NUMBER)], "unevaluatedProperties": False},
            {"town": "Ys", "n": 1},
            {"n": 1},
        ),
        ({"description": "B", "allOf": [{"$ref": "#/definitions/a~1b"}]}, {"town": "Ys"}, {}),
        ({"$ref": "#/definitions/a~1b/properties/town", "maxLength": 2}, "Ys", "Vik"),
        (
            fields(
                a={"anyOf": [PLACE, NULL]},
                b={"$ref": "#/properties/document/properties/x/properties/a/anyOf/0"},
            ),
            {"a": None, "b": {"town": "Ys"}},
            {"a": None, "b": None},
        ),
    ],
    ids=range(18),
)
def test_what_zod_writes_for_any_target_is_enforced(field, good, bad):
    engine = engine_for(fields(document=fields(x=field)) | {"definitions": {"a/b": PLACE}})

    assert (value_of(engine, good), value_of(engine, bad)) == (good, NOTHING)


@pytest.mark.parametrize(
    "given",
    [
        fields(document=PLACE),
        PLACE | {"title": "Places", "description": "Find the town."},
        {"$ref": "#/definitions/Named", "definitions": {"Named": fields(document=PLACE)}},
        {"name": "T", "jsonSchema": fields(town=TEXT, per_audio=fields(mood=TEXT))},
        {"name": "T", "jsonSchema": fields(document={"anyOf": [PLACE, NULL]})},
        {"name": "T", "outputContract": {"document": PLACE}},
        {
            "name": "T",
            "output_contract": {"document": {"town": "string", "near": [{"type": "string", "km": "number"}]}},
        },
        {
            **{"id": 7, "name": "T", "version": "1.0", "description": "Towns.", "instructions": None},
            **{"output_contract": fields(document=PLACE), "field_specific_justification_configs": None},
        },
    ],
    ids=range(8),
)
def test_each_way_of_writing_a_schema_gives_the_same_annotation(given):
    engine = Engine(AnnotationSchema.model_validate(given))

    assert read(engine, {"document": {"town": "Ys"}}).annotations[0].value == {"town": "Ys"}


def test_two_spellings_of_one_field_are_refused():
    with pytest.raises(ValidationError, match="not both"):
        AnnotationSchema.model_validate({"name": "T", "output_contract": PLACE, "json_schema": PLACE})


def test_a_justification_is_asked_for_by_a_bare_name_or_by_the_field_itself():
    asking = TEXT | {"include_justification": True, "justification_prompt": "Quote it."}
    contract = fields(document=fields(town=TEXT, day=asking, hour=asking, year=TEXT), per_image=PLACE)
    configs = {"town": {"enabled": True, "custom_prompt": "Show it."}, "document.hour": {"enabled": False}}
    given = {"name": "T", "output_contract": contract, "field_specific_justification_configs": configs}

    task = Engine(AnnotationSchema.model_validate(given)).prompt(ASSET).parts[0]

    assert task.splitlines()[1:] == [
        "Justify document.town, per_image.town: Show it.",
        "Justify document.day: Quote it.",
    ]


def test_an_entry_may_be_one_of_several_kinds():
    engine = engine_for(create_model("Contract", per_image=list[Talk | Meal]).model_json_schema())

    reading = read(engine, {"per_image": [{UUID: IMAGE.uuid, "kind": "meal", "courses": 2}]})

    assert (reading.annotations[0].value, reading.skipped) == ({"kind": "meal", "courses": 2}, Skipped())
    assert demonstrated(engine)["kind"] == "talk"


def test_the_model_is_told_a_format_and_the_authors_own_keywords():
    engine = engine_for(fields(day=TEXT | {"description": "When.", "format": "date", "zone": "UTC"}))

    sent = engine.prompt(ASSET).schema["properties"]["document"]["properties"]["day"]

    assert sent == TEXT | {"description": 'When.\n{"format": "date", "zone": "UTC"}'}


def test_a_free_key_cannot_pass_for_a_checked_justification():
    engine = engine_for(fields(x={"type": "object"}))

    assert value_of(engine, {"a": {"b": 1, "b_justification": 1}, "a_justification": 1}) == {"a": {"b": 1}}


def test_the_demo_uses_its_script_where_it_fits_and_simple_placeholders_elsewhere():
    others = {
        "stars": {"type": "integer", "minimum": 1},
        "towns": {"type": "array", "items": PLACE, "minItems": 1},
        "tone": {"enum": ["warm", "unclear"]},
        "year": {"type": ["integer", "null"]},
    }

    value = demonstrated(engine_for(fields(occasion=TEXT, date=TEXT, **others), "ALL_WITH_GLOBAL_PROMPT"))

    assert [value[name] for name in ("occasion", "stars", "tone", "year")] == [
        "the town hall",
        1,
        "unclear",
        None,
    ]
    assert value["date"] == value["towns"][0]["town"] == "The demo's model has no script for this."
