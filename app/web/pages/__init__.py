"""What people see in a browser: the chat, results, history, batches, the explorer and the operator's page."""

import mimetypes

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from app import features
from app.common.callers import ClientRateLimiter
from app.settings import Settings
from app.web.pages import batches, browsing, chat, operator, problems, sharing
from app.web.pages.rendering import STATIC


def add_pages(app: FastAPI, settings: Settings) -> None:
    # Every message is stored, even one that starts nothing.
    app.state.messages = ClientRateLimiter(settings.lookups_per_minute, 60, "messages a minute")
    # Windows takes types from its registry, which often calls JavaScript plain text. Browsers then refuse it.
    mimetypes.add_type("text/javascript", ".js")
    app.include_router(chat.router)
    app.include_router(sharing.router)
    app.include_router(browsing.router)
    app.include_router(batches.router)
    app.include_router(operator.router)
    app.include_router(problems.router)
    app.state.problem_page = problems.problem_page
    for feature, folder in features.static_folders().items():
        app.mount(f"/static/{feature}", StaticFiles(directory=folder))
    app.mount("/static", StaticFiles(directory=STATIC))
