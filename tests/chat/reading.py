"""Reads messages as the chat does, through the real Wikidata adapter."""

import httpx

from app.chat import parser
from app.names.resolver import NameResolver
from app.providers.wikidata import Wikidata
from app.providers.wikimedia import Wikimedia
from tests.fakes.wikidata import FakeWikidata

ADA_AND_BO = ("Ada Example", "Bo Sample")
ODD_NAMES = (
    *("Zuleika", "Link Wrayburn", "Skip Marlowe", "No Kum-hee", "So Ji-won", "Johnnie To", "Lil Sam X"),
    *("Tyson, the Inventor", "Christa and the Kings", "Otis Ember, Jr.", "Ulla von der Heide", "Ban Ki-woo"),
    *("Paula McExample", "Philip IX of Ruritania", "Dee B. Jordan", "Vince Price", "Dennis Via", "60 Cent"),
    *("Micki Free", "Val Amory, Baroness Amory", "Zoë Ångström", "Maria del Carmen Ruiz y Soto"),
)

wikidata = FakeWikidata()
for number, name in enumerate(
    (*ADA_AND_BO, "Cy Third", "Martin Vale", "Martin Vale King Jr.", *ODD_NAMES), 1
):
    wikidata.add(f"Q{number}", name, articles={"enwiki": name})
wikidata.add("Q99", "Grandma", kind="Q171318", articles={"enwiki": "Grandma"})
_client = httpx.AsyncClient(transport=httpx.MockTransport(wikidata))


def resolver():
    wikidata.calls.clear()
    return NameResolver(Wikidata(Wikimedia(_client, contact=None, per_minute=10**6), url="https://w.example"))


async def read(message, names=None, **state):
    return await parser.read(message, lambda sentence: sentence.look_up(names or resolver()), **state)
