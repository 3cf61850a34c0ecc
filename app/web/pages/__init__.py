"""What people see in a browser: the chat, a search's permanent page, history and the explorer."""

import mimetypes

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from app.web.pages import browsing, chat, sharing
from app.web.pages.rendering import STATIC


def add_pages(app: FastAPI) -> None:
    # Windows takes types from its registry, which often calls JavaScript plain text. Browsers then refuse it.
    mimetypes.add_type("text/javascript", ".js")
    app.include_router(chat.router)
    app.include_router(sharing.router)
    app.include_router(browsing.router)
    app.mount("/static", StaticFiles(directory=STATIC))
