"""Which titles of a photo of Ada Example and Bo Sample are headlines."""

import pytest

from app.evidence.doubt import is_headline
from app.evidence.people import Person

PAIR = Person("Ada Example"), Person("Bo Sample")


@pytest.mark.parametrize(
    "title",
    [
        "Ada Example slams Bo Sample over 'cruel' remark - Evening Star",
        "Ada Example Cosies Up To Bo Sample At Royal Ascot",
        "Ada Example v Bo Sample",
        "Ada Example Takes a Swipe at Bo Sample",
        "Bo Sample hits back at claims by Ada Example",
        "Example and Sample at odds again",
        "ADA EXAMPLE AND BO SAMPLE IN BITTER FEUD",
        "Ada Example and Bo Sample to Star in New Spy Thriller",
        "Is Ada Example related to Bo Sample?",
        "ada example replaces bo sample as host | live at five",
        "Video | Ada Example mocks Bo Sample",
        "The rivalry that split a nation",
        "Ada Example kritisiert Bo Sample",
        "Ada Example leads Bo Sample in first poll of the 2028 race",
        "Ada Example clashes with Bo Sample over tax",
        "Ada Example opens up about her long feud with the singer ...",
    ],
)
def test_a_story_about_the_two_is_a_headline(title):
    assert is_headline(title, PAIR)


@pytest.mark.parametrize(
    "title",
    [
        "",
        "IMG_4471",
        "Ada Example and Bo Sample",
        "Ada Example & Bo Sample - Picture Desk",
        "File:Ada Example with Bo Sample 2019 03.jpg",
        "Ada Example and Bo Sample at the Met Gala",
        "Ada Example And Bo Sample At The Royal Ascot Summer Party",
        "Ada Example And Bo Sample Pose At Royal Ascot",
        "Ada Example cosies up to Bo Sample at Royal Ascot",
        "Ada Example and Bo Sample in Monte Carlo",
        "Minister Example welcomes Bo Sample in 2004",
        "Ada Example, left, and Bo Sample shake hands",
        "Actors Ada Example and Bo Sample attend a ...",
        "Singers Ada Example and Bo Sample at ...",
        "Example with the poet Bo Sample and their dog",
        "Ada Example (right) hands Bo Sample the cup",
        "Ada Example teaches Bo Sample to ski, February 1980",
        "Why Ada Example quit, and what came after",
    ],
)
def test_a_caption_a_list_of_names_or_a_story_about_one_is_not(title):
    assert not is_headline(title, PAIR)
