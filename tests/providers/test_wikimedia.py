"""Commons, Wikidata and the manners that they share."""

import httpx
import pytest

from app.errors import ServiceError
from app.evidence.people import Person
from app.evidence.photos import Listing
from app.leads.ports import Files
from app.providers.commons import Commons
from app.providers.wikidata import Wikidata
from tests.fakes.wikidata import FakeWikidata, statement

NO_FILES = {"batchcomplete": True}


def file(number, **info):
    links = {"url": "https://upload.example/big.jpg", "thumburl": f"https://thumb.example/{number}.jpg?utm=1"}
    return {
        "pageid": number,
        "index": number,
        "title": f"File:Gala {number}.jpg",
        "imageinfo": [links | info],
    }


async def test_commons_searches_once_for_the_quoted_names(wikimedia, respx_mock):
    route = respx_mock.get("https://commons.wikimedia.org/w/api.php").respond(json=NO_FILES)

    assert await Commons(wikimedia).mentioning(['Ada" insource:/x/ "Ex\\', "Bo Sample"]) == Files((), None)

    [call] = route.calls
    assert call.request.url.params["gsrsearch"] == '"Ada insource /x/ Ex" "Bo Sample" filetype:bitmap'
    assert call.request.headers["User-Agent"].startswith("Sameframe/")
    assert call.request.headers["User-Agent"].endswith(" (ops@example.org)")


async def test_a_file_comes_with_its_credit_as_plain_text(wikimedia, respx_mock):
    credit = {
        "Artist": {"value": '<style>a{}</style><a href="//x.example">Cy</a><br>Lens &amp; Co'},
        "LicenseShortName": {"value": "CC BY-SA 4.0"},
        "LicenseUrl": {"value": "javascript:alert(1)"},
        "ImageDescription": {"value": "<p>Ada Example &amp; friend</p>"},
        "Categories": {"value": "Ada Example in 2016|Galas"},
    }
    page = file(7, descriptionurl="https://commons.example/File:Gala_7.jpg", extmetadata=credit)
    respx_mock.route().respond(json={"query": {"pages": [page]}})

    [lead] = (await Commons(wikimedia).tagged(["Q1"])).leads

    assert lead.id == "M7"
    assert lead.listing == Listing(
        "commons",
        "https://thumb.example/7.jpg?utm=1",
        "https://commons.example/File:Gala_7.jpg",
        "Gala 7",
        author="Cy Lens & Co",
        licence="CC BY-SA 4.0",
        notes=("Ada Example & friend", "Ada Example in 2016", "Galas"),
    )


async def lead_with(wikimedia, respx_mock, **facts):
    """Commons sends only the facts that the request names."""

    def answer(request):
        wanted = request.url.params["iiextmetadatafilter"].split("|")
        metadata = {name: {"value": value} for name, value in facts.items() if name in wanted}
        return httpx.Response(200, json={"query": {"pages": [file(7, extmetadata=metadata)]}})

    respx_mock.route().mock(side_effect=answer)
    [lead] = (await Commons(wikimedia).mentioning(["Ada Example"])).leads
    return lead


@pytest.mark.parametrize(
    ("facts", "credit"),
    [
        ({"Artist": "cl9", "Attribution": "Cy Lens / <a href='x'>Pier Photos</a>"}, "Cy Lens / Pier Photos"),
        ({"Artist": "Cy Lens", "Attribution": "<span hidden>x</span> "}, "Cy Lens"),
        ({"Artist": 'Anonymous<span style="display: none;">Anonymous</span>'}, "Anonymous"),
        ({"Artist": "Cy<div style='top:0;DISPLAY:none'><div>Q1</div>label QS</div>Lens"}, "Cy Lens"),
        ({"Artist": "<table><tr><td>Cy</td><td>Lens <!-- cl9 --><3</td></table>"}, "Cy Lens <3"),
        ({"Artist": "</div></body>Cy&#1;<br>&#11;Lens"}, "Cy Lens"),
    ],
)
async def test_the_credit_is_what_the_licensor_asks_for_as_a_reader_sees_it(
    wikimedia, respx_mock, facts, credit
):
    assert (await lead_with(wikimedia, respx_mock, **facts)).listing.author == credit


async def test_a_group_photo_keeps_the_names_late_in_the_alphabet(wikimedia, respx_mock):
    categories = [*(f"Guest {number}" for number in range(80)), "Zoe Last"]

    lead = await lead_with(wikimedia, respx_mock, Categories="|".join(categories))

    assert "Zoe Last" in lead.listing.notes


async def test_a_file_that_cannot_be_scaled_does_not_lose_the_page(wikimedia, respx_mock):
    respx_mock.get(url__regex="iiurlwidth").respond(json={"error": {"code": "urlparamnormal"}})
    respx_mock.get().respond(json={"query": {"pages": [file(7, thumburl=None, width=4000)]}})

    [lead] = (await Commons(wikimedia).mentioning(["Ada Example"])).leads

    assert (lead.id, lead.thumbnail_width) == ("M7", 1280)


async def test_one_search_covers_two_sets_of_categories_and_stays_within_its_limit(wikimedia, respx_mock):
    route = respx_mock.route().respond(json=NO_FILES)

    await Commons(wikimedia).filed_under(["Ada Example", 'Cy "|Bridge'], ["Bo Sample"])
    await Commons(wikimedia).filed_under(["x" * 99] * 40, ["y" * 99] * 40)

    short, long = (call.request.url.params["gsrsearch"] for call in route.calls)
    assert short == 'incategory:"Ada Example|Cy Bridge" incategory:"Bo Sample" filetype:bitmap'
    assert len(long) <= 4096


async def test_titles_become_people_and_only_that_call_reads_claims(wikimedia, respx_mock):
    wikidata = FakeWikidata()
    wikidata.add("Q1", "Ada Example", sitelinks=30, articles={"enwiki": "Ada Example"})
    wikidata.add("Q2", "Monte Carlo", sitelinks=90, articles={"enwiki": "Monte Carlo"}, kind="Q515")
    route = respx_mock.route().mock(side_effect=wikidata)
    titles = ["Ada Example", "Monte Carlo", "Teases Comeback"]

    articles, people = (
        await Wikidata(wikimedia).articles(titles),
        await Wikidata(wikimedia).people_titled(titles),
    )

    assert articles == {"Ada Example": ("Q1", 30), "Monte Carlo": ("Q2", 90)}
    assert {title: person.wikidata_id for title, person in people.items()} == {"Ada Example": "Q1"}
    assert ["claims" in call.request.url.params["props"] for call in route.calls] == [False, True]
    wikidata.most_entities = 1
    with pytest.raises(ServiceError, match="left records out"):
        await Wikidata(wikimedia).people_titled(titles)


async def test_tagged_files_come_in_order_a_page_at_a_time(wikimedia, respx_mock):
    pages = [file(3, extmetadata=[]), {"pageid": 2, "index": 2}, file(1)]
    route = respx_mock.route().respond(json={"continue": {"gsroffset": 100}, "query": {"pages": pages}})

    page = await Commons(wikimedia).tagged(["Q1", "Q2"], ["Q3"], 50)

    assert ([lead.id for lead in page.leads], page.next_offset) == (["M1", "M3"], 100)
    params = route.calls.last.request.url.params
    assert params["gsrsearch"] == "haswbstatement:P180=Q1|P180=Q2 haswbstatement:P180=Q3 filetype:bitmap"
    assert (params["gsroffset"], params["gsrlimit"]) == ("50", "50")


async def test_what_is_not_an_id_is_never_sent(wikimedia):
    assert await Commons(wikimedia).tagged(["Q1", "rek:abc"]) == Files((), None)
    assert await Commons(wikimedia).depicts(["M1|M2"]) == {}
    assert await Wikidata(wikimedia).people(["name:ada"]) == {}


async def test_tags_leave_out_deprecated_and_unknown_values(wikimedia, respx_mock):
    unknown = {"mainsnak": {"snaktype": "somevalue"}}
    tags = [statement({"id": "Q1"}), statement({"id": "Q1"}), statement({"id": "Q2"}, "deprecated"), unknown]
    entities = {"M1": {"statements": {"P180": tags}}, "M2": {"statements": []}, "M3": {"missing": ""}}
    respx_mock.route().respond(json={"entities": entities})

    assert await Commons(wikimedia).depicts(["M1", "M2", "M3"]) == {"M1": ("Q1",), "M2": (), "M3": ()}


async def test_the_directory_gives_people_by_the_id_asked_for(wikimedia, respx_mock):
    fake = FakeWikidata()
    fake.add("Q1", "Ada Example", language="mul", aliases=["Ada Ex"], imdb="nm9000001", sitelinks=3)
    fake.add("Q2", "red carpet", kind="Q999")
    fake.merged["Q9"] = "Q1"
    respx_mock.get("https://www.wikidata.org/w/api.php").mock(side_effect=fake)

    ada = Person(
        "Ada Example", "Q1", imdb_id="nm9000001", aliases=("Ada Ex",), description="singer", sitelinks=3
    )
    assert await Wikidata(wikimedia).people(["Q9", "Q2", "Q404"]) == {"Q9": ada}


async def test_a_person_with_no_label_is_named_by_their_article(wikimedia, respx_mock):
    fake = FakeWikidata()
    fake.add("Q1", "Ada", language="fr", articles={"frwiki": "Ada Exemple (chanteuse)"})
    respx_mock.route().mock(side_effect=fake)

    assert (await Wikidata(wikimedia).people(["Q1"]))["Q1"].name == "Ada Exemple"


async def test_those_who_are_known_to_be_people_are_read_without_claims(wikimedia, respx_mock):
    fake = FakeWikidata()
    fake.add("Q1", "Ada Example", sitelinks=3)
    respx_mock.route().mock(side_effect=fake)

    found = await Wikidata(wikimedia).describe(["Q1", "Q404"])

    assert found == {"Q1": Person("Ada Example", "Q1", description="singer", sitelinks=3)}
    assert fake.with_claims == []


async def test_ids_that_a_cut_reply_omits_are_asked_for_again_and_never_taken_for_nobody(
    wikimedia, respx_mock
):
    fake, ids = FakeWikidata(), ["Q1", "Q2", "Q3"]
    for id_ in ids:
        fake.add(id_, f"Person {id_}")
    respx_mock.route().mock(side_effect=fake)

    fake.most_entities = 2
    assert list(await Wikidata(wikimedia).people(ids)) == ids
    assert fake.with_claims == [ids, ["Q3"]]

    fake.most_entities = 0
    with pytest.raises(ServiceError, match="left records out"):
        await Wikidata(wikimedia).people(ids)


async def test_one_unknown_id_does_not_lose_the_batch(wikimedia, respx_mock):
    fake = FakeWikidata()
    fake.add("Q1", "Ada Example")
    refusal = {"error": {"code": "no-such-entity", "id": "Q404"}}
    respx_mock.get(url__regex="Q404").respond(json=refusal)
    respx_mock.get().mock(side_effect=fake)

    assert list(await Wikidata(wikimedia).people(["Q404", "Q1"])) == ["Q1"]
    assert await Wikidata(wikimedia).people(["Q404"]) == {}


@pytest.mark.parametrize(
    "ask",
    [
        lambda wikimedia: Commons(wikimedia).tagged(["Q1"]),
        lambda wikimedia: Commons(wikimedia).depicts(["M1"]),
        lambda wikimedia: Wikidata(wikimedia).search("Ada"),
        lambda wikimedia: Wikidata(wikimedia).with_word("Example"),
        lambda wikimedia: Wikidata(wikimedia).people(["Q1"]),
    ],
)
@pytest.mark.parametrize(
    ("response", "code", "retryable"),
    [
        (httpx.Response(200, json={"error": {"code": "maxlag"}}), "rate_limited", True),
        (httpx.Response(200, json={"error": {"code": "cirrussearch-too-busy-error"}}), "unavailable", True),
        (httpx.Response(200, json={"error": {"code": "badvalue"}}), "refused", False),
        (httpx.Response(429, text="Too many requests"), "rate_limited", True),
        (httpx.Response(403, text="Please set a user-agent"), "refused", False),
        (httpx.Response(502), "unavailable", True),
        (httpx.Response(200, text="<html>"), "bad_reply", False),
        (httpx.Response(200, json={"hello": 1}), "bad_reply", False),
        (
            httpx.Response(200, json={"query": {"pages": 1}, "search": {}, "entities": [1]}),
            "bad_reply",
            False,
        ),
    ],
)
async def test_a_failure_is_never_an_empty_answer(wikimedia, respx_mock, ask, response, code, retryable):
    respx_mock.route().mock(return_value=response)

    with pytest.raises(ServiceError) as caught:
        await ask(wikimedia)

    assert (caught.value.code, caught.value.retryable) == (code, retryable)
    assert caught.value.service in caught.value.message.lower()


async def test_a_429_with_no_wait_asks_for_five_seconds(wikimedia, respx_mock):
    respx_mock.route().respond(429)

    with pytest.raises(ServiceError) as caught:
        await Wikidata(wikimedia).search("Ada")

    assert caught.value.retry_after == 5


async def test_a_429_from_commons_keeps_wikidata_quiet_too(wikimedia, respx_mock):
    route = respx_mock.route().respond(429, headers={"Retry-After": "120"})

    with pytest.raises(ServiceError):
        await Commons(wikimedia).tagged(["Q1"])
    with pytest.raises(ServiceError, match="Wikidata asked us to slow down"):
        await Wikidata(wikimedia).search("Ada")

    assert route.call_count == 1
    assert wikimedia.busy


@pytest.mark.parametrize(
    ("stated", "taken_on"),
    [
        ("2012-05-03 14:02:11", "2012-05-03"),
        ('<time class="dtstart" datetime="2012-05-03">3 May 2012</time>', "2012-05-03"),
        ("Taken on 3 May 2012, 14:02", "2012-05-03"),
        ("May 3, 2012", "2012-05-03"),
        ("2012-05", "2012"),
        ('1962<div style="display: none;">date QS:P571,+1962-00-00T00:00:00Z/9</div>', "1962"),
        ("circa 1960", None),
        ("1960s", None),
        ("3 May 2009 (original upload date)", None),
        ("2012-02-31", None),
        ("2000-01-01 00:00:03", None),
        ("2999", None),
    ],
)
async def test_only_a_plain_date_is_read_from_a_file_s_page(wikimedia, respx_mock, stated, taken_on):
    lead = await lead_with(wikimedia, respx_mock, DateTimeOriginal=stated)

    assert (lead.listing.taken_on, lead.listing.taken_on_source) == (taken_on, taken_on and "commons")
