"""Which way from Ada Example to Bo Sample is tried first."""

from app.evidence.people import Person
from app.evidence.photos import Listing
from app.leads.links import LeadGraph
from app.leads.mentions import Lead
from app.leads.routing import Routes

NAMES = {"A": "Ada Example", "B": "Bo Sample", "C": "Cy Bridge", "D": "Di Detour", "E": "Ed Extra"}


def routes(led, proven="", hop_limit=6, excluded=()):
    """Pairs are written as "AC CB"."""
    leads = LeadGraph()
    leads.names.verify(Person(name, key) for key, name in NAMES.items())
    titles = (f"{NAMES[one]} and {NAMES[other]} at the gala" for one, other in led.split())
    leads.add(Lead(Listing("web", f"url{n}", title=title)) for n, title in enumerate(titles))

    def companions(key):
        return {pair.replace(key, ""): 1 for pair in proven.split() if key in pair}

    found = Routes(leads, ("A", "B"), hop_limit, proven=companions, excluded=excluded)
    return ["".join(route.path) for route in found.across()]


def test_the_shorter_of_two_equally_likely_routes_comes_first():
    assert routes("AD DE EB AC CB") == ["ACB", "ADEB"]


def test_a_longer_route_comes_first_if_most_of_it_is_proven():
    assert routes("EB AC CB", proven="AD DE") == ["ADEB", "ACB"]


def test_a_route_with_nothing_left_to_prove_is_not_offered():
    assert routes("", proven="AC CB") == []


def test_routes_keep_to_the_hop_limit_and_go_round_whoever_is_excluded():
    assert routes("AD DE EB AC CB", hop_limit=2) == ["ACB"]
    assert routes("AD DE EB AC CB", excluded="C") == ["ADEB"]
