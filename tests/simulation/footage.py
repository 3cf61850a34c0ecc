"""Invented footage. Each frame shows its own number, and the voice is good enough for a voice detector."""

import io
import subprocess
import wave
from collections.abc import Iterable, Sequence
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

SAMPLE_RATE = 16_000
_VOWELS = ((730, 1090, 2440), (270, 2290, 3010), (530, 1840, 2480), (570, 840, 2410), (300, 870, 2240))
_BITS = 16


def voice(seconds: float, seed: int = 0) -> NDArray[np.float32]:
    """Syllables of gliding vowels, on a falling pitch."""
    random, time = np.random.default_rng(seed), np.arange(round(seconds * SAMPLE_RATE)) / SAMPLE_RATE
    marks = np.cumsum([0, *random.uniform(0.11, 0.2, int(seconds * 10) + 2)])
    vowels = np.array(_VOWELS)[np.cumsum(random.integers(1, len(_VOWELS), len(marks))) % len(_VOWELS)]
    formants = [np.interp(time, marks, vowels[:, index]) for index in range(3)]
    pitch = np.interp(time, marks, random.uniform(105, 150, len(marks))) - 10 * time / seconds
    phase, sound = 2 * np.pi * np.cumsum(pitch) / SAMPLE_RATE, np.zeros(len(time))
    for harmonic in range(1, 30):
        gain = sum(1 / (1 + ((harmonic * pitch - formant) / 70) ** 2) for formant in formants)
        sound += gain / harmonic**0.7 * np.sin(harmonic * phase)
    syllables = np.interp(time, marks, np.arange(len(marks)))
    sound *= 0.15 + np.sin(np.pi * syllables) ** 2
    return np.asarray(0.4 * sound / np.abs(sound).max(), np.float32)


def sound_track(seconds: float, speech: Iterable[tuple[float, float]]) -> NDArray[np.float32]:
    track = np.random.default_rng(0).standard_normal(round(seconds * SAMPLE_RATE), np.float32) / 1000
    for seed, (start, end) in enumerate(speech):
        said, first = voice(end - start, seed), round(start * SAMPLE_RATE)
        track[first : first + len(said)] += said
    return track


def resampled(samples: NDArray[np.floating], rate: int) -> NDArray[np.float32]:
    frame = av.AudioFrame.from_ndarray(np.asarray(samples[None], np.float32), "fltp", "mono")
    frame.sample_rate = rate
    parts = av.AudioResampler("fltp", "mono", SAMPLE_RATE).resample(frame)
    return np.concatenate([np.asarray(part.to_ndarray()[0], np.float32) for part in parts])


def read_aloud(text: str) -> NDArray[np.float32]:
    """By espeak-ng."""
    command = ["espeak-ng", "-v", "en-us", "-s", "150", "-z", "--stdout", text]
    with wave.open(io.BytesIO(subprocess.run(command, capture_output=True, check=True).stdout)) as wav:
        return resampled(np.frombuffer(wav.readframes(10**7), "<i2") / 65536, wav.getframerate())


def write_frames(path: Path, frames: Sequence[av.VideoFrame], tags: dict[str, str] | None = None) -> None:
    """H.264 in the frames' own format, at 25 a second and with no sound."""
    with av.open(str(path), "w") as file:
        video = file.add_stream("h264", 25, {"preset": "ultrafast"} | (tags or {}))
        video.width, video.height, video.pix_fmt = frames[0].width, frames[0].height, frames[0].format.name
        for number, frame in enumerate(frames):
            frame.pts = number
            file.mux(video.encode(frame))
        file.mux(video.encode(None))


def number_in(frame: av.VideoFrame) -> int:
    """The number that `write` put in a frame, if it fills this one from side to side."""
    grey = frame.reformat(format="gray").to_ndarray()
    row = grey[grey.shape[0] // 16]
    return sum(int(row[round((bit + 0.5) * len(row) / _BITS)] > 128) << bit for bit in range(_BITS))


def write(
    path: Path,
    takes: Sequence[float],
    *,
    rate: Fraction | int = 25,
    speech: Sequence[tuple[float, float]] | None = None,
    tracks: Sequence[NDArray[np.floating]] = (),
    timecode: str | None = None,
    dropped: float = 0,
    size: tuple[int, int] = (256, 144),
    seed: int = 0,
    rotation: int = 0,
    grain: bool = False,
    encoder: dict[str, str] | None = None,
) -> Path:
    """H.264 with a picture cut after each of `takes`, which are in seconds, and a slow pan in each.

    Its sound is a voice at the times in `speech`, or else `tracks`, which have a row for each channel.
    `dropped` is the share of frames that a phone left out.
    """
    random, (width, height) = np.random.default_rng(seed), size
    with av.open(str(path), "w", options={"movflags": "faststart"} if path.suffix == ".mp4" else {}) as file:
        video = file.add_stream("h264", rate, encoder or {"preset": "ultrafast", "g": "30"})
        video.width, video.height = size
        if timecode:
            video.metadata["timecode"] = timecode
        if rotation:
            video.set_display_rotation(rotation)
        tracks = tracks if speech is None else [sound_track(sum(takes), speech)[None]]
        codec = "pcm_s16le" if any(len(track) > 2 for track in tracks) else "aac"
        streams = [file.add_stream(codec, SAMPLE_RATE, layout=f"{len(track)}c") for track in tracks]
        for audio, track in zip(streams, tracks, strict=True):
            assert isinstance(audio, av.AudioStream)
            samples = av.AudioFrame.from_ndarray(
                np.asarray(track.T, np.float32).reshape(1, -1), "flt", audio.layout.name
            )
            samples.sample_rate, samples.pts = SAMPLE_RATE, 0
            file.mux([*audio.encode(samples), *audio.encode(None)])
        first, noise = 0, random.integers(0, 14, (2 * height, width, 1), np.uint8).repeat(3, 2)
        for end in np.cumsum(takes):
            scene, last = (
                _scene(random, width + round((end - first / rate) * rate) + 2, height),
                round(end * rate),
            )
            for number in range(first, last):
                if number in (first, last - 1) or random.random() >= dropped:
                    pixels = scene[:, number - first : number - first + width].copy()
                    if grain:
                        pixels += noise[number * 97 % height :][:height]
                    bits = number >> (np.arange(width) * _BITS // width) & 1
                    pixels[: height // 8] = (30 + 200 * bits)[None, :, None]
                    frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
                    frame.pts = number
                    file.mux(video.encode(frame))
            first = last
        file.mux(video.encode(None))
    return path


def _scene(random: np.random.Generator, width: int, height: int) -> NDArray[np.uint8]:
    """Patches of colour, with a fine texture."""
    patch = height // 4
    colours = random.integers(30, 210, (height // patch + 1, width // patch + 1, 3))
    patches = colours.repeat(patch, 0).repeat(patch, 1)[:height, :width]
    texture = random.integers(0, 24, (height // 4 + 1, width // 4 + 1, 1)).repeat(4, 0).repeat(4, 1)
    return np.asarray(patches + texture[:height, :width], np.uint8)
