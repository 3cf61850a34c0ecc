"""Runs jobs: in this process on SQLite, on Procrastinate workers on PostgreSQL."""

from app.jobs.attempt import Ending, Handler, Run
from app.jobs.runner import Runner, make_runner

__all__ = ["Ending", "Handler", "Run", "Runner", "make_runner"]
