import json

import pytest
from structlog.testing import capture_logs

from app.annotations.citations import WITHHELD, check_justification, withhold
from app.annotations.engine import Engine, Skipped
from app.annotations.schemas import DEFAULT_PROMPT, RunOptions
from app.common.llm import Asset, Medium, Reply, new_uuid
from app.errors import BadInput
from tests.annotations.samples import TEXT, UUID, fields, schema

ONE, TWO = Medium("image", b"1", "image/jpeg"), Medium("image", b"2", "image/jpeg")
CLIP = Medium("audio", b"3", "audio/wav", seconds=10)
ASSET = Asset("😀 The gala was in the hall, by the sea.", (ONE, TWO, CLIP), names=("Ada Example",))
SECTIONS = {
    "document": fields(topic=TEXT),
    "per_image": {"type": "array", "items": fields(setting=TEXT)},
    "per_audio": fields(mood=TEXT),
}
ENGINE = Engine(schema(**SECTIONS))
CITING = Engine(schema({"document.topic": {}}, **SECTIONS))


def read(answer, engine=ENGINE, thoughts=None):
    return engine.read(Reply(json.dumps(answer), 0, thoughts), ASSET)


def values(reading):
    return {annotation.asset_uuid: annotation.value for annotation in reading.annotations}


def test_the_prompt_heads_the_text_labels_each_medium_and_asks_for_the_uuids_back():
    prompt = ENGINE.prompt(ASSET)
    _, document, *media = prompt.parts

    assert ASSET.uuid in document.splitlines()[0]
    assert document.endswith(ASSET.text)
    assert [label.split()[-1] for label in media[::2]] == [ONE.uuid, TWO.uuid, CLIP.uuid]
    assert [(part.data, part.mime_type, part.seconds) for part in media[1::2]] == [
        (b"1", "image/jpeg", None),
        (b"2", "image/jpeg", None),
        (b"3", "audio/wav", 10),
    ]
    assert UUID in prompt.system
    assert ASSET.text not in prompt.system
    sections = prompt.schema["properties"]
    assert sections["per_image"]["items"]["required"] == [UUID, "setting"]
    assert sections["per_audio"]["items"]["required"] == [UUID, "mood"]
    assert UUID not in sections["document"]["properties"]


def test_sections_are_asked_for_only_when_the_asset_has_their_media():
    assert list(ENGINE.prompt(Asset("Words")).schema["properties"]) == ["document"]
    with pytest.raises(BadInput, match="media that the asset lacks"):
        Engine(schema(per_image=fields(setting=TEXT))).prompt(Asset("Words"))


def test_shuffled_entries_reach_their_owners_without_the_uuid_field():
    reading = read(
        {
            "per_audio": [{UUID: CLIP.uuid, "mood": "calm"}],
            "per_image": [{UUID: TWO.uuid.upper(), "setting": "sea"}, {UUID: ONE.uuid, "setting": "hall"}],
            "document": {"topic": "gala", "invented": 1},
        }
    )

    assert list(values(reading).items()) == [
        (ASSET.uuid, {"topic": "gala"}),
        (ONE.uuid, {"setting": "hall"}),
        (TWO.uuid, {"setting": "sea"}),
        (CLIP.uuid, {"mood": "calm"}),
    ]
    assert (reading.skipped, reading.unanswered) == (Skipped(), ())


@pytest.mark.parametrize(
    ("entries", "counts"),
    [
        ([{"setting": "hall"}, "hall"], {"missing_uuid": 2}),
        ([{UUID: new_uuid(), "setting": "hall"}, {UUID: [1], "setting": "hall"}], {"unknown_uuid": 2}),
        ([{UUID: ASSET.uuid, "setting": "hall"}], {"unknown_uuid": 1}),
        ([{UUID: CLIP.uuid, "setting": "hall"}], {"wrong_kind": 1}),
        ([{UUID: ONE.uuid, "setting": "hall"}, {UUID: ONE.uuid, "setting": "bar"}], {"repeated_uuid": 2}),
        ([{UUID: ONE.uuid, "setting": 7}], {"invalid": 1}),
    ],
)
def test_a_bad_entry_is_skipped_logged_and_counted_and_never_placed_by_position(entries, counts):
    with capture_logs() as logs:
        reading = read({"per_image": [*entries, {UUID: TWO.uuid, "setting": "sea"}]})

    assert values(reading) == {TWO.uuid: {"setting": "sea"}}
    assert reading.skipped == Skipped(**counts)
    assert reading.unanswered == (ASSET.uuid, ONE.uuid, CLIP.uuid)
    assert logs[0].items() >= counts.items()


@pytest.mark.parametrize(
    ("mode", "asked"),
    [
        ("NONE", {}),
        ("SCHEMA_DEFAULT", {"own": "Own.", "bare": "Default."}),
        ("ALL_WITH_GLOBAL_PROMPT", dict.fromkeys(["own", "bare", "off", "unlisted"], "Global.")),
        (
            "ALL_WITH_SCHEMA_OR_DEFAULT_PROMPT",
            {"own": "Own.", "bare": "Default.", "off": "Off.", "unlisted": "Default."},
        ),
    ],
)
def test_each_mode_chooses_the_fields_and_their_prompts(mode, asked):
    names = ["own", "bare", "off", "unlisted"]
    settings = {
        "document.own": {"enabled": True, "custom_prompt": "Own."},
        "document.bare": {"enabled": True},
        "document.off": {"enabled": False, "custom_prompt": "Off."},
    }
    options = RunOptions(justification_mode=mode, default_prompt="Default.", global_prompt="Global.")
    engine = Engine(schema(settings, document=fields(**dict.fromkeys(names, TEXT))), options)
    prompt = engine.prompt(ASSET)
    lines = [line.removeprefix("Justify ").split(": ") for line in prompt.parts[0].splitlines()[1:]]
    answer = {key: "x" for name in names for key in (name, f"{name}_justification")}
    expected = {*names, *(f"{name}_justification" for name in asked)}

    assert {path[9:]: text for paths, text in lines for path in paths.split(", ")} == asked
    assert set(prompt.schema["properties"]["document"]["properties"]) == expected
    assert set(values(read({"document": answer}, engine))[ASSET.uuid]) == expected


def test_with_no_prompt_at_all_a_field_gets_ours():
    engine = Engine(schema(**SECTIONS), RunOptions(justification_mode="ALL_WITH_GLOBAL_PROMPT"))

    assert engine.prompt(ASSET).parts[0].endswith(DEFAULT_PROMPT)


def test_nested_fields_are_validated_and_justified_where_they_are():
    nested = fields(
        objects={"type": "array", "items": fields(label=TEXT, size=fields(cm={"type": "integer"}))}
    )
    engine = Engine(schema({"per_image.objects.size.cm": {}}, per_image=nested))
    size = {"cm": 30.0, "cm_justification": {"reasoning": "Like a head."}}
    entries = [
        {UUID: ONE.uuid, "objects": [{"label": "hat", "size": size}]},
        {UUID: TWO.uuid, "objects": [{"label": "hat", "size": {"cm": 1.5}}]},
    ]

    (annotation,) = read({"per_image": entries}, engine).annotations

    found = annotation.value["objects"][0]["size"]
    assert (repr(found["cm"]), found["cm_justification"]["reasoning"]) == ("30", "Like a head.")


def test_a_wrong_optional_field_is_left_out_and_counted():
    engine = Engine(schema(document={"properties": {"topic": TEXT, "year": {"type": "integer"}}}))
    reading = read({"document": {"topic": "gala", "year": "soon"}}, engine)

    assert values(reading) == {ASSET.uuid: {"topic": "gala"}}
    assert reading.skipped == Skipped(invalid_fields=1)


def cite(kind, citation):
    answer = {"document": {"topic": "gala", "topic_justification": {"reasoning": "So.", kind: [citation]}}}
    return values(read(answer, CITING))[ASSET.uuid]["topic_justification"][kind][0]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"snippet": "gala", "start": 6, "end": 10}, {"supported": True, "mended": False}),
        (
            {"snippet": "gala", "start": 0, "end": 4},
            {"supported": True, "mended": True, "start": 6, "end": 10},
        ),
        ({"snippet": "gala"}, {"supported": True, "start": 6}),
        ({"snippet": "the", "start": 31, "end": 34}, {"supported": True, "start": 31}),
        ({"snippet": "the", "start": 1, "end": 4}, {"supported": False}),
        ({"snippet": "wedding", "start": 6, "end": 13}, {"supported": False}),
        ({"snippet": "", "start": 0, "end": 0}, {"supported": False}),
        ({"snippet": "gala", "asset_uuid": ONE.uuid}, {"supported": False, "asset_uuid": None}),
    ],
)
def test_a_snippet_must_be_in_the_text_and_is_mended_if_it_occurs_once(given, expected):
    assert cite("text_spans", {"asset_uuid": ASSET.uuid} | given).items() >= expected.items()


@pytest.mark.parametrize(
    ("uuid", "change", "supported"),
    [
        (ONE.uuid, {}, True),
        (ONE.uuid, {"width": 0.6}, False),
        (ONE.uuid, {"top": -0.1}, False),
        (ONE.uuid, {"height": 0}, False),
        (ONE.uuid, {"left": "0.1"}, False),
        (ONE.uuid, {"left": 10**400}, False),
        (CLIP.uuid, {}, False),
        (new_uuid(), {}, False),
    ],
    ids=range(8),
)
def test_a_box_must_be_in_one_of_the_pictures(uuid, change, supported):
    box = {"left": 0.5, "top": 0, "width": 0.5, "height": 1, "label": "a stage"} | change
    region = cite("image_regions", {"asset_uuid": uuid, "box": box})

    assert (region["supported"], region["problem"] is None) == (supported, supported)


@pytest.mark.parametrize(
    ("medium", "start", "end", "supported"),
    [
        (CLIP, 0, 10, True),
        (CLIP, 8, 12, False),
        (CLIP, 5, 4, False),
        (CLIP, None, 4, False),
        (ONE, 0, 1, False),
    ],
)
def test_a_segment_must_be_in_one_of_the_clips(medium, start, end, supported):
    segment = {"asset_uuid": medium.uuid, "start_seconds": start, "end_seconds": end}

    assert cite("audio_segments", segment)["supported"] is supported


@pytest.mark.parametrize("kind", ["text_spans", "image_regions", "audio_segments"])
def test_a_malformed_citation_is_marked_and_costs_nothing_else(kind):
    assert cite(kind, "see above")["supported"] is False


def test_thoughts_are_one_record_on_the_documents_annotation_and_only_if_asked_for():
    asking = Engine(schema(**SECTIONS), RunOptions(include_thoughts=True))
    answer = {"document": {"topic": "gala"}, "per_image": [{UUID: ONE.uuid, "setting": "hall"}]}
    document, image = read(answer, asking, "Hmm.").annotations

    assert asking.prompt(ASSET).include_thoughts
    assert (document.thoughts.text, document.value, image.thoughts) == ("Hmm.", {"topic": "gala"}, None)
    assert read(answer, ENGINE, "Hmm.").annotations[0].thoughts is None
    assert read(answer, asking).annotations[0].thoughts is None


def test_what_is_said_of_a_picture_loses_the_names_of_its_people():
    reading = read({"per_image": [{UUID: ONE.uuid, "setting": "ada example waves, for example"}]})
    region = cite("image_regions", {"asset_uuid": ONE.uuid, "box": {"label": "Ms Example"}})

    assert values(reading)[ONE.uuid] == {"setting": "[name withheld] waves, for example"}
    assert region["box"]["label"] == "Ms [name withheld]"


def test_a_first_name_or_a_surname_before_a_suffix_is_withheld_too():
    names = ("Otis Puddlejump, Jr.", "Will van Dyke", "The Weeknd")

    said = withhold("The van will pass Puddlejump, Will and Weeknd.", names)

    assert said == f"The van will pass {WITHHELD}, {WITHHELD} and {WITHHELD}."


@pytest.mark.parametrize("written", ["the café\r\nin May", "the\xa0café in  May", "the cafe\u0301 in May"])
def test_a_snippet_that_differs_only_in_spacing_or_composition_is_mended(written):
    asset = Asset(f"At\r\n {written}")
    cited = {"asset_uuid": asset.uuid, "start": 3, "end": 18, "snippet": "the café in May"}

    (span,) = check_justification({"text_spans": [cited]}, asset)["text_spans"]

    assert (span["supported"], span["mended"]) == (True, True)
    assert asset.text[span["start"] : span["end"]] == span["snippet"] == written
