"""Asks a model about an asset, checks the answer, and gives each part of it to its owner by UUID alone."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, Literal

import structlog

from app.annotations.citations import withhold
from app.annotations.schemas import AnnotationSchema, RunOptions, justification_prompts
from app.annotations.sections import DOCUMENT, MEDIA_SECTIONS, Fitter, Misfit, answer_schema, members_of
from app.common.llm import Asset, Prompt, Reply, match_by_uuid, parse_json, system_message, user_message
from app.common.shapes import Shape
from app.errors import BadInput

log = structlog.get_logger()

MAX_CALLS = 2
"""For one asset. The second is for a first call whose answer was lost to a timeout or a crash."""
TIMEOUT_SECONDS = 120.0
# Room for the answer. A cut-off one is billed and useless, so these are generous.
_TOKENS_PER_FIELD = 150
_TOKENS_PER_JUSTIFICATION = 450
_TOKENS_PER_CLIP_SECOND = 8
_LEAST_TOKENS, _MAX_TOKENS = 4096, 32_768

_CITING = (
    "A justification cites only what is there. A text span has the document's UUID, an exact snippet, "
    "and its start and end as character offsets into the document's text. An image region has the image's "
    "UUID and a box in fractions of the picture, 0 to 1 from its top left, labelled with what it shows and "
    "never with a person's name. An audio segment has the clip's UUID and its start and end in seconds."
)


class Thoughts(Shape):
    text: str
    """The model's own summary of its thinking. Nothing in it has been checked."""


class Annotation(Shape):
    asset_uuid: str
    kind: Literal["document", "image", "audio"]
    value: dict[str, Any]
    """Fits its section of the schema. A justified field has `<field>_justification` beside it."""
    thoughts: Thoughts | None = None
    """Only on the document's annotation, and only if they were asked for and returned."""


class Skipped(Shape):
    """How much of the answer was not used, by cause."""

    missing_uuid: int = 0
    unknown_uuid: int = 0
    """It is not a child of this document."""
    wrong_kind: int = 0
    """An image's UUID under `per_audio`, or the reverse."""
    repeated_uuid: int = 0
    """Every entry that shares a UUID is skipped: only position could choose between them."""
    invalid: int = 0
    """Entries that do not fit the schema."""
    invalid_fields: int = 0
    """Optional fields that were left out of an entry because they do not fit."""


class Reading(Shape):
    annotations: tuple[Annotation, ...]
    """The document's first, then the children's, in the asset's order."""
    skipped: Skipped
    unanswered: tuple[str, ...]
    """The UUIDs that the schema asks about and that got no usable entry."""


class Engine:
    """One schema, built once for any number of assets. Building it blocks, and raises BadInput."""

    def __init__(self, schema: AnnotationSchema, options: RunOptions | None = None) -> None:
        self._instructions = schema.instructions
        self._options = options or RunOptions()
        self._sections = schema.sections()
        self._prompts = justification_prompts(schema, self._sections, self._options)

    def prompt(self, asset: Asset) -> Prompt:
        """Raises BadInput if the schema asks nothing about what the asset holds."""
        sections = {name: self._sections[name] for name in self._sections if self._owners(name, asset)}
        if not any(one.get("properties") != {} or "additionalProperties" in one for one in sections.values()):
            raise BadInput("nothing_to_annotate", "The schema asks only about media that the asset lacks.")
        prompts = {path: text for path, text in self._prompts.items() if path.split(".")[0] in sections}
        return Prompt(
            f"{system_message(asset)}\n{_CITING}" if prompts else system_message(asset),
            tuple(user_message(_task(self._instructions, prompts), asset)),
            answer_schema(sections, prompts),
            max_tokens=self._max_tokens(asset),
            temperature=0.1,
            include_thoughts=self._options.include_thoughts,
            timeout_seconds=TIMEOUT_SECONDS,
        )

    def read(self, reply: Reply, asset: Asset) -> Reading:
        """Raises InvalidAnswer if the reply is not a JSON object."""
        answer = parse_json(reply.text)
        fitter, skipped = Fitter(asset, self._prompts), Counter[str]()
        values: dict[str, dict[str, Any]] = {}
        for section, schema in self._sections.items():
            if section == DOCUMENT:
                entries = {} if answer.get(section) is None else {asset.uuid: answer[section]}
            else:
                entries = match_by_uuid(answer.get(section), MEDIA_SECTIONS[section], asset, skipped)
            for uuid, entry in entries.items():
                try:
                    values[uuid], left_out = fitter.fit(entry, schema, section)
                    skipped["invalid_fields"] += left_out
                except (Misfit, RecursionError):
                    skipped["invalid"] += 1
        if skipped := +skipped:
            log.warning("annotation_entries_skipped", asset=asset.uuid, **skipped)

        annotations = []
        thoughts = reply.thoughts if self._options.include_thoughts else None
        if thoughts or asset.uuid in values:
            record = Thoughts(text=withhold(thoughts, asset.names)) if thoughts else None
            own = values.get(asset.uuid, {})
            annotations.append(Annotation(asset_uuid=asset.uuid, kind="document", value=own, thoughts=record))
        for medium in asset.media:
            if medium.uuid in values:
                value = withhold(values[medium.uuid], asset.names if medium.kind == "image" else ())
                annotations.append(Annotation(asset_uuid=medium.uuid, kind=medium.kind, value=value))
        asked = (uuid for section in self._sections for uuid in self._owners(section, asset))
        return Reading(
            annotations=tuple(annotations),
            skipped=Skipped(**skipped),
            unanswered=tuple(uuid for uuid in asked if uuid not in values),
        )

    @staticmethod
    def _owners(section: str, asset: Asset) -> list[str]:
        if section == DOCUMENT:
            return [asset.uuid]
        return [medium.uuid for medium in asset.media if medium.kind == MEDIA_SECTIONS[section]]

    def _max_tokens(self, asset: Asset) -> int:
        tokens = sum(_TOKENS_PER_CLIP_SECOND * (medium.seconds or 0) for medium in asset.media)
        for section, schema in self._sections.items():
            justified = [path in self._prompts for path, _ in members_of(schema, section)]
            each = _TOKENS_PER_FIELD * len(justified) + _TOKENS_PER_JUSTIFICATION * sum(justified)
            tokens += each * len(self._owners(section, asset))
        return min(max(int(tokens), _LEAST_TOKENS), _MAX_TOKENS)


def _task(instructions: str, prompts: Mapping[str, str]) -> str:
    paths_by_prompt: dict[str, list[str]] = {}
    for path, prompt in prompts.items():
        paths_by_prompt.setdefault(prompt, []).append(path)
    asks = (f"Justify {', '.join(paths)}: {prompt}" for prompt, paths in paths_by_prompt.items())
    return "\n".join([instructions or "Fill in the schema.", *asks])
