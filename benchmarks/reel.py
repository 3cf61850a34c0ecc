"""How long a 30-second MP4 of the demo's first example takes, from the request to the file."""

import asyncio
import os
import time
from tempfile import TemporaryDirectory
from typing import get_args

from app.chains.service import Searches
from app.chains.views import NewSearch
from app.common.callers import OPERATOR
from app.common.logs import configure_logs
from app.reels.service import Reels, Videos
from app.reels.views import FrameFormat, NewReel, NewVideo
from app.settings import Settings
from app.wiring import open_product

SECONDS = 30


async def measure(folder: str) -> bool:
    """Whether both formats rendered in less time than they take to play."""
    async with open_product(Settings(mode="demo", data_dir=folder, demo_delay=0)) as product:
        reels, videos = product.service(Reels), product.service(Videos)
        a, b = product.server.examples[0]
        search = await product.service(Searches).start(OPERATOR, NewSearch(person_a=a, person_b=b))
        await product.service(Searches).wait(OPERATOR, search.id)
        new = NewReel(seconds=SECONDS, playful=True, holds={"2": 10})
        reel = await reels.start(OPERATOR, new, search.id)
        await reels.wait(OPERATOR, reel.id)

        slowest = 0.0
        for format_ in get_args(FrameFormat):
            began, before = time.perf_counter(), os.times()
            video = await videos.start(OPERATOR, NewVideo(format=format_), reel.id)
            await videos.wait(OPERATOR, video.id)
            size = len(await videos.mp4(video.id))
            elapsed, after = time.perf_counter() - began, os.times()
            processor = after.user + after.system - before.user - before.system
            print(f"{format_:8} {elapsed:5.1f} s  {size / 1e6:.1f} MB  (processor time: {processor:.1f} s)")
            slowest = max(slowest, elapsed)
    return slowest < SECONDS


def main() -> None:
    configure_logs("error", "text", ())
    with TemporaryDirectory() as folder:
        if not asyncio.run(measure(folder)):
            raise SystemExit(f"Slower than the target of {SECONDS} s.")


if __name__ == "__main__":
    main()
