"""The time and the memory to split ten minutes of 720p into shots, with no transcript."""

import os
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import accumulate, pairwise
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import av

from tests.simulation.footage import write

SECONDS, RATE = 600, 25
MAX_SECONDS, MAX_MB = 60, 600
# A minute of takes. Someone speaks in the long ones, with a pause every few seconds.
_TAKES = (4, 16, 3, 7, 20, 2, 8)
# As a phone or a camera writes it: CABAC, B-frames and a key frame each second, at 8 Mbit/s.
_ENCODER = {"preset": "superfast", "b": "8M", "g": str(RATE)}


def make(path: Path) -> list[int]:
    """One minute is encoded, and its packets are repeated. Returns the frame of each picture cut."""
    speech = [
        (at, at + 2.5)
        for start, end in pairwise([0, *accumulate(_TAKES)])
        if end - start > 10
        for at in range(start + 1, end - 3, 3)
    ]
    minute = path.with_name(".minute.mp4")
    write(minute, _TAKES, rate=RATE, speech=speech, size=(1280, 720), grain=True, encoder=_ENCODER)
    with av.open(str(path), "w") as whole:
        for offset in range(0, SECONDS, 60):
            with av.open(str(minute)) as part:
                streams = list(whole.streams) or list(map(whole.add_stream_from_template, part.streams))
                for packet in part.demux():
                    if packet.pts is None or packet.dts is None or packet.pts < 0:
                        continue
                    shift = round(offset / packet.time_base)
                    packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                    packet.stream = streams[packet.stream_index]
                    whole.mux(packet)
    return [mark * RATE for mark in accumulate(_TAKES * (SECONDS // 60))][:-1]


def split(folder: Path, cuts: list[int]) -> bool:
    """In a process of its own, with the command's imports, so that the memory is the command's."""
    began = time.perf_counter()
    from app.reels.footage.folder import find
    from app.reels.footage.splitting import Footage

    footage = Footage(folder / ".logs")
    footage.split(find(folder, print), print, lambda _: None)
    elapsed, usage = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_SELF)
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    (file,) = footage.files
    takes = len({shot.take for shot in file.shots})
    across = sum(shot.start < cut < shot.end for shot in file.shots for cut in cuts)
    processor = usage.ru_utime + usage.ru_stime
    print(f"{elapsed:.1f} s, {processor:.1f} s of processor time, {megabytes:.0f} MB at most")
    print(f"{len(file.shots)} shots, {sum(shot.type == 'SOT' for shot in file.shots)} of them speech")
    print(f"{takes} of {len(cuts) + 1} takes found, and {across} shots run across a cut")
    print(f"Load average: {os.getloadavg()[0]:.1f}")
    return elapsed < MAX_SECONDS and megabytes < MAX_MB and (takes, across) == (len(cuts) + 1, 0)


def main() -> None:
    with TemporaryDirectory() as name:
        print("Making the footage, which is not timed.", flush=True)
        path = Path(name, "rushes.mp4")
        # The peak memory of a process includes its parent's, so the parent does none of the work.
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            cuts = pool.submit(make, path).result()
            print(
                f"{SECONDS} s of 720p at {RATE} fps, {path.stat().st_size * 8 / SECONDS / 1e6:.1f} Mbit/s",
                flush=True,
            )
            if not pool.submit(split, path.parent, cuts).result():
                raise SystemExit(f"The target is every cut, in under {MAX_SECONDS} s and {MAX_MB} MB.")


if __name__ == "__main__":
    main()
