"""How well and how fast footage is transcribed. The speech is synthetic, so real voices will do worse.

    uv run --extra video --with piper-tts python -m benchmarks.transcription [MODEL]

Three of Piper's voices each read the same report, once in quiet and once in noise. The time and the memory
are those of a first run: converting the weights, finding the shots and transcribing them.
"""

import os
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from rapidfuzz.distance import Levenshtein

from app.evidence.people import fold
from app.reels.command import WHISPER
from tests.simulation.footage import SAMPLE_RATE, resampled, write

MAX_MB = 1500
VOICES = ("en_US/john/medium", "en_US/ljspeech/medium", "en_GB/cori/high")
NOISE_DECIBELS = {"quiet": 40, "noisy": 10}
"""How far the noise lies below the speech."""
# It has no numbers, and no word with two spellings, since either would count a right word as wrong.
REPORT = """The old library on Station Road will close at the end of the month.
Engineers found cracks in the roof during a routine inspection.
Staff were told on Friday, and most will move to other branches.
I have been coming here since I was a child, and now I bring my own children.
Nobody asked us what we thought.
The council says that repairs would cost more than a new building.
Campaigners dispute that, and have paid for a survey of their own.
It suggests that the damage is confined to the reading room.
A petition against the closure has been signed by almost everyone in the village.
We would be happy to run it ourselves if they gave us the keys.
The nearest alternative is a long bus ride away.
Teachers fear that pupils without a computer at home will fall behind.
A final decision is expected after a public meeting next week.
Until then, the books are being packed into boxes.""".splitlines()


def make(folder: Path) -> None:
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice

    random = np.random.default_rng(0)
    for number, name in enumerate(VOICES):
        path = f"en/{name}/{name.replace('/', '-')}.onnx"
        voice = PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", path + e) for e in ("", ".json")))
        parts = []
        for sentence in (chunk for line in REPORT for chunk in voice.synthesize(line)):
            pause = np.zeros(round(random.uniform(0.4, 1) * SAMPLE_RATE))
            parts += [pause, 0.4 * resampled(sentence.audio_float_array, sentence.sample_rate)]
        speech, level = np.concatenate([*parts, np.zeros(SAMPLE_RATE)]), np.concatenate(parts[1::2]).std()
        for kind, decibels in NOISE_DECIBELS.items():
            track = speech + random.normal(0, level * 10 ** (-decibels / 20), len(speech))
            seconds = len(track) / SAMPLE_RATE
            write(folder / f"{kind}{number}.mp4", [seconds], tracks=[track[None]], size=(640, 360))


def transcribe(folder: Path, model: str) -> bool:
    """In a process of its own, so that the memory is the command's."""
    began = time.perf_counter()
    from app.reels.footage.folder import find
    from app.reels.footage.splitting import Footage
    from app.reels.footage.whisper import Whisper

    footage = Footage(folder / ".logs", Whisper(model, None, folder / ".whisper", print))
    footage.split(find(folder, print), print, lambda _: None)
    elapsed, usage = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_SELF)
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    truth = fold(" ".join(REPORT)).split()
    for kind in NOISE_DECIBELS:
        files = [file for file in footage.files if file.name.startswith(kind)]
        heard = [[shot.transcript for shot in file.shots if shot.transcript] for file in files]
        errors = sum(Levenshtein.distance(truth, fold(" ".join(shots)).split()) for shots in heard)
        words, shots = len(truth) * len(VOICES), sum(map(len, heard))
        print(f"{kind}: {errors / words:.1%} word error rate ({errors} of {words}),", end=" ")
        print(f"{shots} shots for {len(REPORT) * len(VOICES)} sentences")
    seconds, processor = sum(file.seconds for file in footage.files), usage.ru_utime + usage.ru_stime
    print(f"{seconds:.0f} s of footage took {elapsed:.0f} s, {processor:.0f} s of processor time")
    print(f"{megabytes:.0f} MB at most. Load average: {os.getloadavg()[0]:.1f}")
    return elapsed < seconds and megabytes < MAX_MB


def main(model: str = WHISPER) -> None:
    with (
        TemporaryDirectory() as name,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        print("Making the footage, which is not timed.", flush=True)
        pool.submit(make, Path(name)).result()
        if not pool.submit(transcribe, Path(name), model).result():
            raise SystemExit(f"The target is less time than the footage plays, in under {MAX_MB} MB.")


if __name__ == "__main__":
    main(*sys.argv[1:])
