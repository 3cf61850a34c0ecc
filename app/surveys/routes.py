"""Routes and pages for surveys. No page starts work."""

import asyncio
from typing import Annotated, Any

from fastapi import APIRouter, Response

from app.errors import NotFound
from app.evidence.views import HopView
from app.search.request import Name
from app.surveys.service import Surveys
from app.surveys.views import MAX_PEOPLE, Companions
from app.web.deps import CallerDep
from app.web.job_routes import add_job_routes, add_list_route, add_start_route, service_of
from app.web.openapi import PERSON_A, PERSON_B, problems
from app.web.rendering import PageDep

router = APIRouter(tags=["surveys"])

SurveysDep = Annotated[Surveys, service_of(Surveys)]

add_start_route(
    router,
    Surveys,
    "Find who has been photographed with these people. Ambiguous or unknown names give 422, or fail a long "
    "list's survey before it spends.",
    {"people": [PERSON_A, PERSON_B], "usd": 0.25},
)
add_list_route(router, Surveys)
add_job_routes(router, Surveys, on_delete="Its shared link goes too. The evidence that it paid for stays.")


@router.get("/api/surveys/{survey_id}/companions", responses=problems(409))
async def list_companions(survey_id: str, surveys: SurveysDep, caller: CallerDep) -> Companions:
    """Everyone who is in a photo with someone on the list, once the survey has ended. It never spends."""
    job = await surveys.readable(caller, survey_id)
    findings = await surveys.findings(caller, job)
    return Companions(**dict(await surveys.view(caller, job)), companions=findings.companions)


@router.get("/surveys", include_in_schema=False)
async def surveys_page(page: PageDep, surveys: SurveysDep, caller: CallerDep, people: str = "") -> Response:
    surveys.require_starter(caller)
    recent = (await surveys.page(caller)).views
    return page.render("surveys.html", surveys=recent, max_rows=MAX_PEOPLE, people=people)


@router.get("/surveys/{survey_id}", include_in_schema=False)
async def survey_page(
    survey_id: str, page: PageDep, surveys: SurveysDep, caller: CallerDep, person: str = ""
) -> Response:
    job = await surveys.readable(caller, survey_id)
    findings = await surveys.findings(caller, job) if job.status.ended else None
    survey, link = await surveys.view(caller, job), f"{page.site}/surveys/{job.id}"
    values: dict[str, Any] = {"survey": survey, "findings": findings, "asked_for": person, "link": link}
    return await asyncio.to_thread(page.render, "survey.html", **values)


@router.get("/surveys/{survey_id}/companions", include_in_schema=False)
async def companions_fragment(
    survey_id: str, person: Name, page: PageDep, surveys: SurveysDep, caller: CallerDep
) -> Response:
    findings = await surveys.findings(caller, await surveys.readable(caller, survey_id), person)
    return page.render("parts/companions.html", findings=findings, chosen=person)


@router.get("/surveys/{survey_id}/edge", include_in_schema=False)
async def edge_fragment(
    survey_id: str, a: Name, b: Name, page: PageDep, surveys: SurveysDep, caller: CallerDep
) -> Response:
    """Unlike the explorer's, it is open to whoever has the link, and keeps to the survey's own rules."""
    job = await surveys.readable(caller, survey_id)
    edges = (await surveys.findings(caller, job, a, b)).edges
    if not (edge := next((edge for edge in edges if (edge.start.id, edge.end.id) == (a, b)), None)):
        raise NotFound("No photo of those two in this survey counts as evidence.")
    return page.render("parts/edge.html", hop=HopView.of(edge), read_only=not caller.controls(job.owner))
