import pytest

from app.errors import PhotoSkipped
from app.evidence.graph import DISCLAIMER
from tests.search.stage import ADA, BO, CY, DI, ED, FLO, route, shot
from tests.simulation.services import Pictures


async def test_the_direct_pair_is_tried_first_and_alone(stage):
    stage.show(shot(ADA, BO), shot(ADA, CY), shot(CY, BO))

    answer = await stage.search()

    assert route(answer.chain) == [ADA, BO]
    assert len(stage.outside.queries) == 1
    assert stage.outside.queries[0].startswith(f"{ADA} {BO}")


async def test_a_chain_carries_its_scores_checks_and_disclaimer(stage):
    stage.show(shot(ADA, CY, faces=((ADA, 99), (CY, 96))), shot(CY, BO, score=94))

    chain = (await stage.search()).chain

    assert [(hop.from_, hop.to, hop.confidence) for hop in chain.hops] == [(ADA, CY, 96), (CY, BO, 94)]
    assert (chain.bottleneck_confidence, chain.cumulative_confidence) == (94, 90.24)
    assert {hop.photo.checks for hop in chain.hops} == {("screen", "recognition", "scene")}
    assert chain.disclaimer == DISCLAIMER


async def test_the_sides_grow_until_they_touch(stage):
    people = [ADA, CY, DI, ED, FLO, BO]
    stage.show(*map(shot, people, people[1:]))

    assert route((await stage.search()).chain) == people


async def test_the_hop_limit_holds(stage):
    stage.show(shot(ADA, CY), shot(CY, DI), shot(DI, BO))

    assert (await stage.search(hop_limit=2)).chain is None
    assert route((await stage.search(hop_limit=3)).chain) == [ADA, CY, DI, BO]


@pytest.mark.parametrize(
    ("score", "threshold", "found"), [(79.9, 80, False), (80, 80, True), (94, 95, False)]
)
async def test_both_faces_must_reach_the_threshold(stage, score, threshold, found):
    stage.show(shot(ADA, BO, faces=((ADA, 100), (BO, score))))

    assert bool((await stage.search(confidence_threshold=threshold)).chain) is found


async def test_a_title_makes_no_edge(stage):
    stage.show(shot(ADA, BO, faces=((ADA, 99), (None, 0))))

    assert (await stage.search()).chain is None
    assert not stage.told("edge")


async def test_avoided_people_are_routed_around(stage):
    stage.show(shot(ADA, CY), shot(CY, BO), shot(ADA, DI), shot(DI, ED), shot(ED, BO))

    assert route((await stage.search(avoid=[CY])).chain) == [ADA, DI, ED, BO]
    assert not [query for query in stage.outside.queries if CY in query]


async def test_a_seam_is_caught_before_paying(stage):
    stage.show(shot(ADA, BO, kind="seam"))

    assert (await stage.search()).chain is None
    assert stage.outside.bill["recognition"] == 0
    assert [event.verdict for event in stage.told("photo")] == ["composite"]


async def test_the_search_routes_around_a_veto_and_remembers_it(stage):
    stage.show(shot(ADA, BO, kind="blend"), shot(ADA, CY), shot(CY, BO))

    assert route((await stage.search()).chain) == [ADA, CY, BO]
    assert [{p.name for p in e.people} for e in stage.told("edge") if e.withdrawn] == [{ADA, BO}]

    checked = stage.outside.bill["scene"]
    assert route((await stage.search(BO, ADA)).chain) == [BO, CY, ADA]
    assert stage.outside.bill["scene"] == checked


async def test_a_photo_that_could_not_be_checked_counts_and_says_so(stage):
    stage.show(shot(ADA, BO))

    chain = (await stage.search(budgets={"llm_calls": 0})).chain

    assert chain.hops[0].photo.checks == ("screen", "recognition")


async def test_a_likely_portrait_is_put_off_but_not_dropped(stage):
    stage.show(shot(ADA, BO, title=f"{ADA} at the gala"))

    assert route((await stage.search()).chain) == [ADA, BO]


async def test_a_likely_portrait_is_not_paid_for_when_a_better_photo_answers(stage):
    stage.show(shot(ADA, BO), shot(ADA), shot(BO))

    await stage.search()

    assert stage.outside.bill["recognition"] == 1


async def test_a_lookalike_is_not_offered_as_a_chain(stage):
    stage.show(shot(ADA, CY), shot(BO, DI, faces=((BO, 99), (CY, 82))))

    answer = await stage.search()

    assert answer.chain is None
    assert route(answer.unconfirmed_chain) == [ADA, CY, BO]
    assert "may be a lookalike" in answer.unconfirmed_reason


async def test_a_high_score_is_doubted_if_the_title_names_someone_for_whom_no_face_is_left(stage):
    stage.show(shot(ADA, CY), shot(BO, FLO, faces=((BO, 99), (CY, 96))))

    first = await stage.search()
    again = await stage.search()

    assert first.chain is again.chain is None
    assert route(first.unconfirmed_chain) == route(again.unconfirmed_chain) == [ADA, CY, BO]


async def test_a_face_whose_surname_the_title_gives_is_no_lookalike(stage):
    title = f"{BO}, {FLO} and Bridge at the gala"
    stage.show(shot(ADA, CY), shot(BO, FLO, CY, title=title, faces=((BO, 99), (CY, 96))))

    assert route((await stage.search()).chain) == [ADA, CY, BO]
    assert "in doubt" not in stage.narration


async def test_one_more_search_can_confirm_a_doubtful_chain(stage):
    stage.show(shot(ADA, CY), shot(BO, DI, faces=((BO, 99), (CY, 82))))
    first = await stage.search(budgets={"search_calls": 3})
    stage.show(shot(BO, CY))

    assert route(first.unconfirmed_chain) == route((await stage.search(after=first)).chain) == [ADA, CY, BO]


@pytest.mark.parametrize("title", ["{} at the Met Gala", "{} in Monte Carlo", "{} - Evening Star"])
async def test_a_place_or_a_site_is_no_other_name_in_a_title(stage, title):
    stage.show(*(shot(end, CY, title=title.format(end), faces=((end, 99), (CY, 98))) for end in (ADA, BO)))

    assert route((await stage.search()).chain) == [ADA, CY, BO]


async def test_an_unchecked_photo_whose_picture_has_gone_needs_another_proof(stage):
    lost = shot(ADA, BO)
    stage.show(lost)
    assert (await stage.search(budgets={"llm_calls": 0})).chain

    class Gone(Pictures):
        async def load(self, photo):
            if self.outside.shots[photo.listing.image_url] is lost:
                raise PhotoSkipped("gone", "It is gone.")
            return await super().load(photo)

    stage.swapped["pictures"] = Gone(stage.outside)
    without = await stage.search()
    stage.show(shot(ADA, BO, score=95))
    hop = (await stage.search(reuse=False)).chain.hops[0]

    assert (without.chain, route(without.unconfirmed_chain)) == (None, [ADA, BO])
    assert (hop.confidence, hop.photo_count, hop.photo.checks[-1]) == (95, 1, "scene")


async def test_a_doubtful_hop_is_confirmed_by_a_second_photo(stage):
    doubtful = shot(CY, BO, title=f"{BO} and a guest", score=84)
    hidden = shot(CY, BO, score=97)
    stage.show(shot(ADA, CY), doubtful)
    usual = stage.web.results
    stage.web.results = lambda names, *more: [hidden] if set(names) == {CY, BO} else usual(names, *more)

    hop = (await stage.search()).chain.hops[1]

    assert (hop.confidence, hop.corroborated, hop.photo_count) == (97, True, 2)


async def test_a_hop_with_one_photo_and_no_agreeing_title_is_not_corroborated(stage):
    stage.show(shot(ADA, CY, title="At the gala"), shot(CY, BO))

    assert [hop.corroborated for hop in (await stage.search()).chain.hops] == [False, True]


async def test_the_shortest_then_the_strongest_chain_leads_and_the_rest_are_alternatives(stage):
    stage.show(shot(ADA, CY, DI, faces=((ADA, 99), (CY, 90), (DI, 98))), shot(CY, BO), shot(DI, BO))
    for bridge in (CY, DI):
        await stage.search(bridge, BO)

    answer = await stage.search()

    assert route(answer.chain) == [ADA, DI, BO]
    assert route(answer.alternatives[0]) == [ADA, CY, BO]


async def test_a_photo_of_the_two_is_tried_however_unlikely_its_headline(stage):
    together = shot(ADA, BO, title="Ada Example mocks Bo Sample over tax")
    stage.show(shot(ADA, CY, title=f"{ADA} with {CY}"), shot(CY, BO, title=f"{CY} with {BO}"), together)

    assert route((await stage.search()).chain) == [ADA, BO]


async def test_a_search_stops_early_when_nothing_is_left_to_try(stage):
    stage.show(shot(ADA, CY), shot(BO, DI))

    answer = await stage.search(budgets={"search_calls": 60})

    assert answer.stop_reason == "exhausted"
    assert stage.outside.bill["query"] < 30
    assert [(reach.people, reach.best_known[0].name) for reach in answer.reach] == [(1, CY), (1, DI)]


async def test_spending_stops_when_rekognition_does_not_know_an_end(stage):
    stage.show(*(shot(ADA, faces=((None, 0),)) for _ in range(8)), shot(BO, CY), shot(CY, DI))

    answer = await stage.search()

    assert answer.stop_reason == "unrecognised"
    assert ADA in answer.summary
    assert stage.outside.bill["query"] <= 3


@pytest.mark.parametrize("go_betweens", [[CY], [CY, ED]])
async def test_another_chain_is_no_detour_through_the_same_people(stage, go_betweens):
    people = [ADA, *go_betweens, BO]
    stage.show(*map(shot, people, people[1:]), shot(ADA, DI), shot(DI, CY))
    first = await stage.search()
    await stage.search(ADA, DI)
    await stage.search(DI, CY)

    assert route(first.chain) == people
    assert (await stage.search(after=first, goal="another")).chain is None


async def test_asking_again_and_again_gives_each_go_between_in_turn(stage):
    go_betweens = {CY, DI, ED, FLO, "Gus Guest", "Hal Host"}
    stage.show(*(shot(end, name) for name in sorted(go_betweens) for end in (ADA, BO)), shot(CY, DI))
    answer, given = None, []

    for _ in go_betweens:
        answer = await stage.search(after=answer, goal="another" if answer else "any")
        given += route(answer.chain)[1:-1]

    assert sorted(given) == sorted(go_betweens)
