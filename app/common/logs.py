"""One log on standard error, for our lines and our libraries', with every key scrubbed from it."""

import json
import logging
import re
import sys
from collections.abc import Callable, Collection
from urllib.parse import quote

import structlog
from structlog.typing import EventDict, Processor, WrappedLogger

# Anything shorter is a placeholder, and scrubbing it would eat ordinary words.
_SHORTEST_SECRET = 6
# Below WARNING these log whole addresses, headers or statements.
_TALKATIVE = (
    *("httpx", "httpcore", "httpx2", "httpcore2", "urllib3", "boto3", "botocore", "google_genai"),
    *("alembic", "sqlalchemy", "procrastinate", "sse_starlette", "uvicorn", "asyncio", "filelock", "PIL"),
)


def configure_logs(level: str, style: str | None, secrets: Collection[str]) -> None:
    """`style` is `json` or `text`. None means text for a terminal, and JSON for anything else."""
    shared: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper(fmt="iso", utc=True),
        structlog.processors.format_exc_info,
    ]
    render: Processor = (
        structlog.processors.JSONRenderer()
        if wants_json(style)
        else structlog.dev.ConsoleRenderer(
            colors=sys.stderr.isatty(),
            repr_native_str=True,
            exception_formatter=structlog.dev.plain_traceback,
        )
    )
    formatter = structlog.stdlib.ProcessorFormatter(
        foreign_pre_chain=shared,
        processors=[structlog.stdlib.ProcessorFormatter.remove_processors_meta, _scrubbed(render, secrets)],
    )
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(formatter)
    logging.basicConfig(handlers=[handler], level=level.upper(), force=True)
    logging.captureWarnings(True)
    for name in _TALKATIVE:
        logging.getLogger(name).setLevel(max(logging.WARNING, logging.root.level))
    structlog.configure(
        processors=[
            structlog.stdlib.filter_by_level,
            *shared,
            structlog.stdlib.ProcessorFormatter.wrap_for_formatter,
        ],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.stdlib.BoundLogger,
    )


def wants_json(style: str | None) -> bool:
    return style == "json" if style else not sys.stderr.isatty()


def _scrubbed(render: Processor, secrets: Collection[str]) -> Callable[[WrappedLogger, str, EventDict], str]:
    """Scrubs the finished line, so a key is caught in a traceback or a nested value too."""
    spellings = {
        spelling
        for secret in secrets
        if len(secret) >= _SHORTEST_SECRET
        for spelling in (secret, json.dumps(secret)[1:-1], quote(secret, safe=""))
    }
    pattern = re.compile("|".join(map(re.escape, sorted(spellings, key=len, reverse=True))))

    def scrub(logger: WrappedLogger, method: str, event: EventDict) -> str:
        line = str(render(logger, method, event))
        return pattern.sub("[hidden]", line) if spellings else line

    return scrub
