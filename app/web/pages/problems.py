"""The pages for someone who cannot have what they asked for: an error in plain words, or signing in."""

import re
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse

from app.common.callers import NOBODY
from app.web.pages.rendering import PageDep, page_for
from app.web.problems import Problem

router = APIRouter(include_in_schema=False)

# A browser reads `//host` and `/\host` as another site, and drops tabs and line breaks before it does.
_OUR_ADDRESS = re.compile(r"/(?![/\\])[^\x00-\x20]*")
_HEADINGS = {
    403: "That is not open to you",
    404: "There is nothing here",
    405: "This address cannot be opened as a page",
    410: "That has gone",
    429: "That is too much at once",
    502: "A service that Sameframe needs has failed",
    503: "Sameframe cannot do that just now",
}
# For errors from the router, whose detail is only the name of the status.
_MESSAGES = {
    "Not Found": "The address may be mistyped or incomplete.",
    "Method Not Allowed": "Go back, or start again from the first page.",
}


@router.get("/sign-in")
async def sign_in_page(page: PageDep, then: Annotated[str, Query(alias="next")] = "/") -> Response:
    then = then if _OUR_ADDRESS.fullmatch(then) and not then.startswith("/sign-in") else "/"
    return page.render("sign-in.html", then=then) if page.status.sign_in_offered else RedirectResponse(then)


def problem_page(request: Request, problem: Problem) -> Response:
    page = page_for(request, request.app.state.product, getattr(request.state, "caller", NOBODY))
    if problem.status == 401:
        return page.render("sign-in.html", code=401)
    heading = "Something went wrong" if problem.status >= 500 else "That address is not right"
    message = " ".join(filter(None, (_MESSAGES.get(problem.detail, problem.detail), problem.remedy)))
    return page.render(
        "problem.html", code=problem.status, heading=_HEADINGS.get(problem.status, heading), message=message
    )
