"""Whisper on this machine, through faster-whisper. It all blocks.

OpenAI's own weights are converted here, once, because the library's converter needs PyTorch.
"""

import hashlib
import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.common.scratch import scratch_folder
from app.errors import BadInput, ServiceError
from app.photos.cutouts import reporting_bar

SAMPLE_RATE = 16_000
_MAX_THREADS = 8
_FILES = ["*config.json", "tokenizer.json", "model.safetensors", "model.bin", "vocabulary.*"]
_REMEDY = (
    "Check that this machine can reach huggingface.co and has 2 GB free, or give --whisper a folder that "
    "holds the model. To cut with no transcript, add --no-transcribe."
)


@dataclass
class Whisper:
    """It is loaded, and fetched if need be, when there is first some speech to transcribe."""

    model: str
    """A name on Hugging Face or a folder, with safetensors weights or faster-whisper's."""
    language: str | None
    """With None, each stretch of speech is heard in its own language."""
    converted: Path
    """The folder in which converted weights are kept."""
    say: Callable[[str], None]

    @property
    def name(self) -> str:
        return f"{self.model} in {self.language}" if self.language else self.model

    def words(self, samples: NDArray[np.float32]) -> list[tuple[str, float, float]]:
        """Of up to 30 seconds. Each has any space before it, and its start and end in seconds."""
        if self.language not in (None, *self._network.supported_languages):
            raise BadInput("bad_input", f"--language takes a code that {self.model} knows, such as en.")
        segments, _ = self._network.transcribe(
            samples,
            # With `multilingual` this is only a first guess, which spares a pass over the sound.
            self.language or "en",
            multilingual=not self.language and self._network.model.is_multilingual,
            beam_size=1,
            temperature=(0, 0.4),
            best_of=1,
            condition_on_previous_text=False,
            without_timestamps=True,
            word_timestamps=True,
        )
        # The first is all of it. A second would come from the silence after the last word.
        return [(w.word, w.start, w.end) for segment in islice(segments, 1) for w in segment.words]

    @cached_property
    def _network(self) -> Any:
        from faster_whisper import WhisperModel

        threads = min(os.cpu_count() or 1, _MAX_THREADS)
        try:
            return WhisperModel(str(self._folder()), "cpu", compute_type="int8", cpu_threads=threads)
        except Exception as error:
            # The libraries share no base error, and the hub's may quote a proxy's password.
            cause = (isinstance(error, OSError) and error.strerror) or type(error).__name__
            message = f"The speech model {self.model} could not be fetched or loaded ({cause})."
            raise ServiceError("whisper", "no_speech_model", message, remedy=_REMEDY) from error

    def _folder(self) -> Path:
        from huggingface_hub import snapshot_download

        source = Path(self.model).expanduser()
        known_as = os.fsencode(source.resolve() if source.is_dir() else self.model)
        kept = self.converted / f"{source.name}-{hashlib.sha256(known_as).hexdigest()[:8]}"
        if kept.is_dir():
            return kept
        if not source.is_dir():
            say_once = cache(lambda done: self.say(f"Fetching {self.model}, this once: {done:.0f} MB."))
            bar = reporting_bar(lambda megabytes: say_once(megabytes // 100 * 100))
            source = Path(snapshot_download(self.model, allow_patterns=_FILES, tqdm_class=bar))
        if (source / "model.bin").exists():
            return source
        self.converted.mkdir(parents=True, exist_ok=True)
        with scratch_folder(self.converted) as scratch:
            (draft := scratch / "model").mkdir()
            _convert(source, draft)
            draft.rename(kept)
        return kept


def _convert(source: Path, target: Path) -> None:
    """From the layout of Hugging Face's Transformers to CTranslate2's, in 8 bits."""
    from ctranslate2.specs import WhisperSpec
    from safetensors import safe_open
    from tokenizers import Tokenizer

    def tensor(name: str) -> NDArray[np.float16]:
        # Opened each time, or the whole file would come to be held in memory.
        with safe_open(source / "model.safetensors", "numpy") as file:
            return np.asarray(file.get_tensor(f"model.{name}"), np.float16)

    def fill(part: Any, *names: str) -> None:
        """CTranslate2 joins an attention's projections into one. That of the keys has no bias."""
        weights = {name: tensor(f"{name}.weight") for name in names}
        biases = [w[:, 0] * 0 if "k_proj" in n else tensor(f"{n}.bias") for n, w in weights.items()]
        joined = np.concatenate(list(weights.values())), np.concatenate(biases)
        if "layer_norm" in names[0]:
            part.gamma, part.beta = joined
        else:
            part.weight, part.bias = joined

    def attend(part: Any, name: str, *groups: list[str]) -> None:
        fill(part.layer_norm, f"{name}_layer_norm")
        for linear, group in zip(part.linear, groups, strict=True):
            fill(linear, *(f"{name}.{each}_proj" for each in group))

    sizes = json.loads((source / "config.json").read_bytes())
    decoding = json.loads((source / "generation_config.json").read_bytes())
    sides = ("encoder", "decoder")
    spec = WhisperSpec(*(sizes[f"{side}_{size}"] for side in sides for size in ("layers", "attention_heads")))
    for side, part in zip(sides, (spec.encoder, spec.decoder), strict=True):
        part.position_encodings.encodings = tensor(f"{side}.embed_positions.weight")
        fill(part.layer_norm, f"{side}.layer_norm")
        for number, layer in enumerate(part.layer):
            name = f"{side}.layers.{number}"
            attend(layer.self_attention, f"{name}.self_attn", ["q", "k", "v"], ["out"])
            if side == "decoder":
                attend(layer.attention, f"{name}.encoder_attn", ["q"], ["k", "v"], ["out"])
            fill(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            fill(layer.ffn.linear_0, f"{name}.fc1")
            fill(layer.ffn.linear_1, f"{name}.fc2")
    fill(spec.encoder.conv1, "encoder.conv1")
    fill(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = tensor("decoder.embed_tokens.weight")

    spec.config.suppress_ids = decoding["suppress_tokens"]
    spec.config.suppress_ids_begin = decoding["begin_suppress_tokens"]
    spec.config.alignment_heads = decoding["alignment_heads"]
    spec.config.lang_ids = sorted(decoding.get("lang_to_id", {}).values())
    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    # Older tokenizers stop before the timestamps. One token is empty, and marks a model as multilingual.
    tokens = map(tokenizer.id_to_token, range(sizes["vocab_size"]))
    spec.register_vocabulary([f"<|{n}|>" if token is None else token for n, token in enumerate(tokens)])
    spec.register_file(str(source / "tokenizer.json"))
    spec.register_file(str(source / "preprocessor_config.json"))
    spec.validate()
    spec.optimize("int8_float32")
    spec.save(str(target))
