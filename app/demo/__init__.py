"""An invented cast behind the same interfaces as the real services. Nothing here touches the network."""

from app.demo.services import DemoDownloader, DemoIndex, DemoModel, DemoRecogniser, DemoSource
from app.demo.world import CAST, SCENES

_EXAMPLES = (("marigold", "barnaby"), ("cosmo", "mimi"), ("odile", "ylva"), ("otis", "hither"))
_UNLISTED = next(scene for scene in SCENES if not scene.listed)


class Demo:
    """`delay` scales the pauses that make a search watchable. With 0 there are none."""

    examples = tuple((CAST[a].person.name, CAST[b].person.name) for a, b in _EXAMPLES)
    supplied_example = (
        (_UNLISTED.characters[0].person.name, _UNLISTED.characters[1].person.name),
        _UNLISTED.listing.page_url,
    )
    """Two people, and the address of an article with a photo of them that no search finds."""

    def __init__(self, delay: float = 1) -> None:
        self.source = DemoSource(delay)
        self.recogniser = DemoRecogniser(delay)
        self.downloader = DemoDownloader(delay)
        self.model = DemoModel(delay)
        self.index = DemoIndex()
