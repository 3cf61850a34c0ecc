"""What Sameframe expects of each real service, and one real search. A run costs a few cents."""

import io
import json
import subprocess
import uuid
from contextlib import suppress
from functools import partial
from typing import get_args

import pytest
from PIL import Image

from app.common.llm import parse_json
from app.common.retries import with_retries
from app.errors import PhotoSkipped, ServiceError
from app.evidence.graph import DISCLAIMER, Chain
from app.evidence.identity import may_be_same
from app.evidence.people import Person
from app.evidence.queries import IMAGES_PER_PAID_QUERY, Query
from app.names.resolver import NameResolver
from app.photos.scene_check import scene_question
from app.planner.questions import plan_question, summary_question
from app.settings import SourceName
from tests.planner.fakes import candidate, edge, task
from tests.product import COMMAND

pytestmark = pytest.mark.live


async def patiently(call, *arguments):
    return await with_retries(partial(call, *arguments), attempts=3)


async def download(pictures, listings):
    found = []
    for listing in listings[:IMAGES_PER_PAID_QUERY]:
        with suppress(PhotoSkipped):
            found.append(await pictures.fetch(listing))
    return found


async def files_of(adapters, people):
    commons = adapters.wikimedia.catalogue
    leads = (await patiently(commons.mentioning, [person.name for person in people])).leads
    return [lead.listing for lead in await patiently(commons.thumbnails, leads[:IMAGES_PER_PAID_QUERY])]


@pytest.fixture
def query(names):
    return Query(tuple(map(Person, names)), "event")


@pytest.fixture
async def photos(adapters, pictures, query):
    """Pictures of the pair, from the first source that has any."""
    for source in adapters.sources:
        if found := await download(pictures, (await patiently(source.search, query)).listings):
            return found
    if adapters.catalogue and (found := await download(pictures, await files_of(adapters, query.people))):
        return found
    pytest.fail(f"No source gave a picture for “{query.text}”.")


@pytest.fixture
async def people(adapters, names):
    return await NameResolver(adapters.index, strict=True).resolve(names)


async def test_wikidata_turns_names_into_well_known_people(people):
    assert all(person.wikidata_id and person.sitelinks for person in people), people


async def test_commons_gives_a_page_of_licensed_files_and_their_tags(adapters, people):
    commons, person = adapters.wikimedia.catalogue, people[0]

    leads = (await patiently(commons.mentioning, [person.name])).leads
    tags = await patiently(commons.depicts, [lead.id for lead in leads])

    assert any(lead.listing.licence and lead.listing.page_url for lead in leads)
    assert any(person.wikidata_id in depicted for depicted in tags.values())


async def test_commons_finds_the_pair_by_their_categories_and_its_thumbnails_download(
    adapters, pictures, people
):
    first, second = ([person.name, "Nobody Of This Name"] for person in people)

    assert (await patiently(adapters.wikimedia.catalogue.filed_under, first, second)).leads
    assert await download(pictures, await files_of(adapters, people))


async def test_wikidata_tells_people_from_places_by_their_titles(adapters, people):
    titles = [people[0].name, "Buenos Aires", "Nobody Of This Name"]

    assert set(await patiently(adapters.index.articles, titles)) == set(titles[:2])
    assert list(await patiently(adapters.index.people_titled, titles)) == titles[:1]


@pytest.mark.parametrize("name", sorted(set(get_args(SourceName)) - {"commons"}))
async def test_a_source_gives_titled_pictures_that_download(adapters, pictures, query, name):
    if not (source := next((each for each in adapters.sources if each.name == name), None)):
        pytest.skip(f"{name} is not set up.")

    listings = (await patiently(source.search, query)).listings

    assert any(listing.title and listing.page_url for listing in listings)
    assert await download(pictures, listings)


async def test_rekognition_recognises_one_of_the_pair_and_gives_wikidata_ids(adapters, photos, people):
    """One is enough, since people can opt out."""
    seen = []
    for picture in photos:
        recognition = await patiently(adapters.recogniser.recognise, picture.jpeg)
        seen += [sighting.person for sighting in recognition.sightings if sighting.confidence >= 80]

    assert any(may_be_same(named, person) for named in people for person in seen), seen
    assert any(person.wikidata_id for person in seen), seen


async def ask(model, question):
    if model is None:
        pytest.skip("No such model is set up.")
    try:
        reply = await patiently(model.complete, question.prompt)
    except ServiceError as error:
        if error.code == "text_only" and not model.sees:
            pytest.skip(error.message)
        raise
    assert reply.usd <= model.most_usd(question.prompt), "it cost more than a search reserves"
    return reply


async def test_the_models_plan_is_kept(adapters, query):
    origin, bridge = query.people
    question = plan_question(
        task(origin=origin, frontier=origin, candidates=(candidate(bridge, 2, 96, seen_with=origin),))
    )

    assert question.read(await ask(adapters.planner_model, question)).picks == (bridge,)


async def test_the_model_sums_up_a_chain(adapters, query):
    """Its wording is not judged, since a template stands in for a summary with one unknown word."""
    reply = await ask(adapters.planner_model, summary_question(Chain((edge(*query.people, 96),))))

    assert parse_json(reply.text)["summary"].strip()


def four_times(picture):
    image = Image.open(io.BytesIO(picture.jpeg))
    grid, pasted = Image.new("RGB", (1280, 800), "white"), io.BytesIO()
    for corner in ((0, 0), (650, 0), (0, 410), (650, 410)):
        grid.paste(image.resize((630, 390)).transpose(Image.Transpose.FLIP_LEFT_RIGHT), corner)
    grid.save(pasted, "JPEG")
    return pasted.getvalue()


async def test_the_local_model_is_fetched_and_vetoes_a_composite(adapters, photos):
    if not adapters.cutouts:
        pytest.skip("SAMEFRAME_SCREEN_CUTOUTS is false.")

    vetoes = await adapters.cutouts.check({"composite": four_times(photos[0])}, print, 280)

    assert vetoes["composite"]


async def test_the_scene_check_answers_for_each_picture_and_vetoes_a_composite(adapters, photos):
    photo_id, composite_id = str(uuid.uuid4()), str(uuid.uuid4())
    question = scene_question({photo_id: photos[0].jpeg, composite_id: four_times(photos[0])})

    vetoes = question.read(await ask(adapters.seeing_model, question))

    assert vetoes.keys() == {photo_id, composite_id}
    assert vetoes[composite_id]


@pytest.mark.usefixtures("settings")
def test_a_real_search_links_the_pair(names):
    budgets = ["--search-calls", "3", "--rekognition-calls", "15", "--llm-calls", "5"]

    run = subprocess.run([*COMMAND, "find", *names, "--json", *budgets], capture_output=True, timeout=280)

    assert run.returncode == 0, run.stderr.decode()
    search = json.loads(run.stdout)
    ends = [search[end]["wikidataId"] for end in ("personA", "personB")]
    assert all(ends)
    assert [search["chain"]["people"][place]["wikidataId"] for place in (0, -1)] == ends
    assert search["chain"]["bottleneckConfidence"] >= 80
    assert search["disclaimer"] == DISCLAIMER
