"""Names as people type them, through the real Wikidata adapter."""

import asyncio

import httpx
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from app.errors import BadInput, ServiceError
from app.evidence.people import Person, UnresolvedName
from app.names.resolver import NameResolver
from app.providers.wikidata import Wikidata
from app.providers.wikimedia import Wikimedia
from tests.fakes.wikidata import FakeWikidata


@pytest.fixture
def wikidata(respx_mock):
    fake = FakeWikidata()
    articles = {"enwiki": "Adèle Example", "ruwiki": "Адель Экзампль", "zh_yuewiki": "阿黛"}
    fake.add("Q1", "Adèle Example", aliases=["Lady Ex"], foreign={"ru": "Адель Экзампль"}, articles=articles)
    fake.add("Q2", "Adèle Example", kind="Q482994", description="album", sitelinks=90)
    fake.add("Q3", "Bo Sample", language="mul", aliases=["Sample"], sitelinks=50)
    fake.add("Q4", "Bo Sample", sitelinks=10)
    fake.add("Q5", "human", kind="Q55983715")
    fake.add("Q6", "Cy Bridge", sitelinks=49, description="American politician")
    fake.add("Q7", "Cy Bridge", description="English actor", articles={"enwiki": "Cy Bridge (born 1956)"})
    fake.add("Q8", "Martin Ødeł")
    fake.add("Q10", "Dee B. Jordan")
    fake.merged["Q99"] = "Q1"
    respx_mock.route(name="api").mock(side_effect=fake)
    return fake


@pytest.fixture
async def resolver_with(wikidata):
    async with httpx.AsyncClient(verify=False, trust_env=False) as client:

        def build(per_minute=10_000, **options):
            wikimedia = Wikimedia(client, contact=None, per_minute=per_minute)
            return NameResolver(Wikidata(wikimedia, url="https://wikidata.example"), **options)

        yield build


@pytest.fixture
def resolver(resolver_with):
    return resolver_with()


async def refusal(resolver, typed, **options):
    with pytest.raises(UnresolvedName) as caught:
        await resolver.resolve([typed], **options)
    return caught.value.code, [person.id for person in caught.value.choices]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Adèle Example", "Q1"),
        ("  ADELE\u00a0\u00a0example\n", "Q1"),
        ("\u200eAde\u0300le Exam\u00adple", "Q1"),
        ("lady ex", "Q1"),
        ("адель экзампль", "Q1"),
        ("Bo Sample", "Q3"),
        ("Cy Bridge (actor)", "Q7"),
        ("cy bridge (born 1956)", "Q7"),
        ("Martin Ødeł", "Q8"),
        ("Martin Odel", "Q8"),
        ("Dee B Jordan", "Q10"),
    ],
)
async def test_a_whole_name_finds_its_person(resolver, typed, meant):
    [person] = await resolver.resolve([typed])

    assert person.wikidata_id == meant


@pytest.mark.parametrize(
    "typed",
    [
        "q1",
        "Q99",
        "https://www.wikidata.org/wiki/Q1#sitelinks",
        "http://www.wikidata.org/entity/Q1",
        "m.wikidata.org/wiki/Special:EntityPage/Q1",
        "https://en.wikipedia.org/wiki/Ad%C3%A8le_Example?wprov=sfla1#Life",
        "en.m.wikipedia.org/wiki/Adèle_Example",
        "https://en.wikipedia.org/w/index.php?title=Ad%C3%A8le_Example&oldid=1",
        "https://ru.wikipedia.org/wiki/Адель_Экзампль",
        "https://zh-yue.wikipedia.org/wiki/%E9%98%BF%E9%BB%9B",
    ],
)
async def test_an_id_or_address_takes_one_call_and_no_search(resolver, wikidata, typed):
    [person] = await resolver.resolve([typed])

    assert (person.name, person.wikidata_id) == ("Adèle Example", "Q1")
    assert wikidata.calls == ["wbgetentities"]


async def test_two_names_take_three_calls_and_then_none(resolver, wikidata):
    first = await resolver.resolve(["Adele Example", "Bo Sample"])
    again = await resolver.resolve(["BO SAMPLE", "Q1"])

    assert again == first[::-1]
    assert wikidata.calls == ["wbsearchentities", "wbsearchentities", "wbgetentities"]


async def test_many_names_are_read_twenty_at_a_time(resolver, wikidata):
    for number in range(100, 160):
        wikidata.add(f"Q{number}", f"Person {number}")

    people = await resolver.resolve([f"Q{number}" for number in range(100, 160)])

    assert (len(people), list(map(len, wikidata.with_claims))) == (60, [20, 20, 20])


@pytest.mark.parametrize("typed", ["Cy Bridge", "Cy Bridge (astronaut)"])
async def test_a_namesake_under_five_times_as_well_known_is_a_choice(resolver, typed):
    assert await refusal(resolver, typed, as_typed=True) == ("ambiguous_name", ["Q6", "Q7"])


async def test_namesakes_with_no_sitelinks_are_a_choice(resolver, wikidata):
    wikidata.add("Q20", "Eve Obscure", sitelinks=0)
    wikidata.add("Q21", "Eve Obscure", sitelinks=0)

    assert await refusal(resolver, "Eve Obscure") == ("ambiguous_name", ["Q20", "Q21"])


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("Adele Exmaple", ["Q1"]),
        ("Adelle Example", ["Q1"]),
        ("Adele", ["Q1"]),
        ("Vo Sample", ["Q3", "Q4"]),
        ("Dee Jordan", ["Q10"]),
        ("Cy Bridges", ["Q6", "Q7"]),
        ("Zzyzx Nobody", []),
        ("human", []),
    ],
)
async def test_a_near_miss_is_offered_and_never_taken(resolver, typed, offered):
    assert await refusal(resolver, typed) == ("unknown_name", offered)


@pytest.fixture
def notables(wikidata):
    for number, (label, sitelinks) in enumerate(
        [
            ("Greta Holmqvist", 80),
            ("Jacques Delorme", 70),
            ("George T. Marsh", 60),
            ("Laura Marsh", 30),
            ("P. J. Okonma", 20),
            ("T.S. Abara", 20),
            ("CC Navarro", 20),
            ("Iris J. R. Vance", 20),
            ("A. L. Whitlock", 20),
            ("Lady Greta Holmqvist", 5),
            ("Delorme", 0),
            ("Zuleika", 40),
        ],
        200,
    ):
        aliases = ["Marsh"] if label == "George T. Marsh" else []
        wikidata.add(f"Q{number}", label, sitelinks=sitelinks, aliases=aliases)
    wikidata.add("Q300", "President Jacques Delorme", kind="Q3305213", description="painting")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("President Jacques Delorme", "Jacques Delorme"),
        ("the former French Prime Minister jacques delorme", "Jacques Delorme"),
        ("Secretary-General Greta Holmqvist", "Greta Holmqvist"),
        ("Prof. Dr. Greta Holmqvist", "Greta Holmqvist"),
        ("Dr.Greta Holmqvist", "Greta Holmqvist"),
        ("Lady Greta Holmqvist", "Lady Greta Holmqvist"),
        ("singer Lady Ex", "Adèle Example"),
        ("Sir Cy Bridge (actor)", "Cy Bridge"),
        ("PJ Okonma", "P. J. Okonma"),
        ("pj okonma", "P. J. Okonma"),
        ("P.J.Okonma", "P. J. Okonma"),
        ("Senator P J Okonma", "P. J. Okonma"),
        ("TS ABARA", "T.S. Abara"),
        ("C. C. Navarro", "CC Navarro"),
        ("Iris JR Vance", "Iris J. R. Vance"),
        ("AL Whitlock", "A. L. Whitlock"),
        ("Zuleika", "Zuleika"),
        ("Sample", "Bo Sample"),
    ],
)
async def test_a_title_is_dropped_and_initials_are_respelt_unless_that_is_the_name(
    resolver, notables, typed, meant
):
    assert [person.name for person in await resolver.resolve([typed])] == [meant]


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("Holmqvist", ["Q200", "Q209"]),
        ("President Holmqvist", ["Q200", "Q209"]),
        ("Holmkvist", ["Q200", "Q209"]),
        ("Marsh", ["Q202", "Q203"]),
        ("Delorme", ["Q201", "Q210"]),
        ("Queen Zuleika", ["Q211"]),
        ("kacques delorme", ["Q201"]),
        ("Al Whitlock", ["Q208"]),
        ("Stephen King Laura Marsh", ["Q203"]),
    ],
)
async def test_a_surname_alone_gets_choices_and_never_a_guess(resolver, notables, typed, offered):
    _, choices = await refusal(resolver, typed)

    assert choices[: len(offered)] == offered


@pytest.mark.parametrize("full_text", [True, False])
@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("jaques delorme", "Q201"),
        ("goerge t marsh", "Q202"),
        ("rgeta holmqvist", "Q200"),
        ("President Gerta Holmqvist", "Q200"),
    ],
)
async def test_a_typo_in_the_first_letters_gets_choices(
    resolver, wikidata, notables, typed, meant, full_text
):
    wikidata.full_text = full_text
    del wikidata.items["Q210"], wikidata.items["Q300"]

    code, choices = await refusal(resolver, typed)

    assert (code, choices[0]) == ("unknown_name", meant)


@pytest.mark.parametrize("typed", ["jaques delorme", "Jacques Dleorme", "Okonma"])
async def test_near_matches_are_found_within_ten_calls_a_minute(resolver_with, wikidata, notables, typed):
    _, choices = await refusal(resolver_with(per_minute=10), typed)

    assert choices
    assert len(wikidata.calls) <= 5


async def test_a_titled_name_is_not_called_unknown_when_the_rest_cannot_be_checked(
    resolver, wikidata, respx_mock
):
    respx_mock["api"].mock(side_effect=lambda r: httpx.Response(503) if wikidata.calls else wikidata(r))

    assert await resolver.resolve(["Sir Bo Sample"]) == [Person("Sir Bo Sample")]


@pytest.mark.parametrize("typed", ["Q5", "Q404", "https://en.wikipedia.org/wiki/Nothing"])
async def test_an_id_that_is_nobodys_is_refused_even_as_typed(resolver, typed):
    assert await refusal(resolver, typed, as_typed=True) == ("unknown_name", [])


async def test_as_typed_keeps_an_unknown_name_and_still_resolves_a_known_one(resolver):
    unknown, known = await resolver.resolve([" Zzyzx  Nobody ", "Lady Ex"], as_typed=True)

    assert (unknown, known.id) == (Person("Zzyzx Nobody"), "Q1")


async def test_a_strict_resolver_never_goes_on_as_typed(resolver_with, respx_mock):
    resolver = resolver_with(strict=True)
    assert await refusal(resolver, "Zzyzx Nobody", as_typed=True) == ("unknown_name", [])

    respx_mock["api"].mock(side_effect=httpx.ConnectError)
    with pytest.raises(ServiceError, match="Wikidata could not be reached"):
        await resolver.resolve(["Bo Sample"])


@pytest.mark.parametrize(
    ("typed", "code"),
    [
        ("", "empty_name"),
        (" \u200b?! ", "empty_name"),
        ("a" * 201, "name_too_long"),
        ("https://news.example/ada", "bad_address"),
        ("https://en.wikipedia.org.news.example/wiki/Ada", "bad_address"),
        ("https://en.wikipedia.org/wiki/Ada|Bo", "bad_address"),
    ],
)
async def test_what_cannot_be_a_name_is_refused_before_any_call(resolver, wikidata, typed, code):
    with pytest.raises(BadInput) as caught:
        await resolver.resolve(["Bo Sample", typed])

    assert (caught.value.code, wikidata.calls) == (code, [])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(typed=st.text(st.characters(), max_size=12) | st.text("Bo Sample()", max_size=12))
async def test_any_text_gives_someone_of_that_name_or_bad_input(resolver, typed):
    try:
        [person] = await resolver.resolve([typed])
    except BadInput:
        return
    assert person.answers_to(typed)


@pytest.mark.parametrize(
    "failure",
    [httpx.Response(503), httpx.Response(200, json={"error": {"code": "cirrussearch-too-busy-error"}})],
)
async def test_a_passing_failure_is_retried(resolver, wikidata, respx_mock, failure):
    failures = [failure, failure]
    respx_mock["api"].mock(side_effect=lambda request: failures.pop() if failures else wikidata(request))

    assert (await resolver.resolve(["Bo Sample"]))[0].id == "Q3"


async def test_with_wikidata_down_a_name_goes_on_as_typed_and_an_id_cannot(resolver, wikidata, respx_mock):
    [known] = await resolver.resolve(["Bo Sample"])
    respx_mock["api"].mock(side_effect=httpx.ConnectError)

    assert await resolver.resolve(["Lady Ex", "Bo Sample"]) == [Person("Lady Ex"), known]
    assert await resolver.resolve(["Lady Ex", "Q3"]) == [Person("Lady Ex"), known]
    with pytest.raises(ServiceError, match="Wikidata"):
        await resolver.resolve(["Q1"])

    respx_mock["api"].mock(side_effect=wikidata)
    assert (await resolver.resolve(["Lady Ex"]))[0].id == "Q1"


async def test_the_wait_for_a_silent_wikidata_is_bounded(resolver_with, respx_mock):
    async def never(_):
        await asyncio.Event().wait()

    respx_mock["api"].mock(side_effect=never)
    resolver = resolver_with(timeout=0.02)

    assert await resolver.resolve(["Bo Sample"]) == [Person("Bo Sample")]
    with pytest.raises(ServiceError, match="did not answer in time"):
        await resolver.suggest("Bo")


async def test_an_unknown_name_stays_unknown_when_near_matches_cannot_be_had(resolver, wikidata, respx_mock):
    respx_mock["api"].mock(side_effect=lambda r: httpx.Response(503) if wikidata.calls else wikidata(r))

    assert await refusal(resolver, "Adele Exmaple") == ("unknown_name", [])


@pytest.mark.parametrize(
    ("typed", "offered"), [("ade", ["Q1"]), ("Cy B", ["Q6", "Q7"]), ("Q8", ["Q8"]), ("a", []), (" ", [])]
)
async def test_suggestions_are_people_best_known_first(resolver, typed, offered):
    assert [person.id for person in await resolver.suggest(typed)] == offered


async def test_typing_leaves_calls_for_the_search(resolver_with, wikidata):
    """At ten calls a minute, suggestions soon come from memory."""
    resolver, name = resolver_with(per_minute=10), "Adele Example"

    suggestions = [await resolver.suggest(name[:length]) for length in range(2, len(name))]

    assert all([person.id for person in people] == ["Q1"] for people in suggestions)
    assert len(wikidata.calls) <= 4
    assert [person.id for person in await resolver.resolve([name, "Bo Sample"])] == ["Q1", "Q3"]


async def test_many_typists_at_once_leave_calls_too(resolver_with, wikidata, respx_mock):
    async def slowly(request):
        await asyncio.sleep(0.002)
        return wikidata(request)

    respx_mock["api"].mock(side_effect=slowly)
    resolver = resolver_with(per_minute=10)

    await asyncio.gather(*map(resolver.suggest, ["Ad", "Bo", "Cy", "Dee", "Martin", "Lady"]))

    assert len(wikidata.calls) <= 4
