import pytest

from app.chat.interpretations import MAX_LOOK_UPS, choose_interpretation
from app.chat.parser import parse
from app.evidence.people import Person, UnresolvedName

KNOWN = {"Tyler, the Creator", "Earth, Wind and Fire", "Link Wray", "Cher", "Bo Sample", "Tom and Jerry"}
SHARED = {"Tyler", "Tom"}


class Names:
    def __init__(self):
        self.asked = []

    async def __call__(self, name):
        self.asked.append(name)
        if name in SHARED:
            raise UnresolvedName("ambiguous_name", "", typed=name, choices=[Person(name)])
        if name not in KNOWN:
            raise UnresolvedName("unknown_name", "", typed=name)


@pytest.mark.parametrize(
    ("message", "interpretation"),
    [
        ("Cher and Tom and Jerry", ("Cher", "Tom and Jerry")),
        ("Tom and Jerry and Cher", ("Tom and Jerry", "Cher")),
        ("Earth, Wind and Fire and Cher", ("Earth, Wind and Fire", "Cher")),
        ("Link Wray to Cher", ("Link Wray", "Cher")),
        ("Tyler, the Creator", ("Tyler, the Creator",)),
        ("Tom and Cher", ("Tom", "Cher")),
        ("Cher and Bo Smaple", ("Cher", "Bo Smaple")),
    ],
)
async def test_the_interpretation_whose_names_are_known_wins(message, interpretation):
    assert await choose_interpretation(parse(message), Names()) == interpretation


async def test_a_message_with_one_interpretation_needs_no_look_up():
    names = Names()

    assert await choose_interpretation(parse("Tom and Jerry → Cher"), names) == ("Tom and Jerry", "Cher")
    assert names.asked == []


async def test_a_long_list_costs_only_a_few_look_ups():
    names = Names()

    await choose_interpretation(parse(" and ".join(f"Name{n}" for n in range(40))), names)

    assert len(names.asked) == MAX_LOOK_UPS
