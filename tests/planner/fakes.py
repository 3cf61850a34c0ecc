"""A scripted model, a wallet that keeps its books in memory, and a small task to plan for."""

import asyncio
import json
from dataclasses import replace
from datetime import UTC, datetime

from app.budget import Budgets, Spent, Wallet
from app.common.llm import Reply
from app.errors import BudgetSpent
from app.evidence.graph import Edge
from app.evidence.people import Person
from app.evidence.photos import Box, Listing, Photo, Proof, Sighting
from app.planner.plan import Candidate, PlanTask

ADA, BO, CY, DEE = (Person(name) for name in ("Ada Example", "Bo Sample", "Cy Bridge", "Dee Ferry"))


class ScriptedModel:
    """`answer` is text, JSON, an error to raise, or a function of the prompt. None never answers."""

    name = model = "scripted"
    sees = True

    def __init__(self, answer, thoughts=None):
        self.answer = answer
        self.thoughts = thoughts
        self.prompts = []

    def most_usd(self, prompt):
        return 0.01

    async def complete(self, prompt):
        self.prompts.append(prompt)
        answer = self.answer(prompt) if callable(self.answer) else self.answer
        if answer is None:
            await asyncio.Event().wait()
        if isinstance(answer, Exception):
            raise answer
        return Reply(answer if isinstance(answer, str) else json.dumps(answer), 0.001, self.thoughts)


class _Ledger:
    def __init__(self, calls):
        self.budgets = Budgets(llm_calls=calls)
        self.spent = Spent()

    async def claim(self, call, service, usd):
        if self.spent.llm_calls >= self.budgets.llm_calls:
            raise BudgetSpent(call, self.budgets.llm_calls)
        self.spent = Spent(llm_calls=self.spent.llm_calls + 1)
        return self.spent.llm_calls

    async def settle(self, claim, usd):
        pass

    async def refund(self, claim):
        self.spent = Spent(llm_calls=self.spent.llm_calls - 1)


def wallet(calls=10):
    return Wallet(_Ledger(calls))


def candidate(person, count=1, confidence=90.0, seen_with=ADA):
    pages = ("https://news.example/gala",)
    return Candidate(person, count, confidence, pages, "Seen with the frontier", (seen_with,))


def task(**changes):
    usual = PlanTask(
        origin=ADA,
        target=BO,
        frontier=ADA,
        hops_used=0,
        hop_limit=6,
        threshold=80,
        budgets=Budgets(),
        spent=Spent(search_calls=3, rekognition_calls=11),
        verified_edges=(),
        failed=(),
        candidates=(candidate(DEE, 5, 91.5), candidate(CY, 2, 96)),
    )
    return replace(usual, **changes)


def edge(start, end, confidence):
    faces = tuple(Sighting(person, confidence, Box(0, 0, 0.2, 0.2)) for person in (start, end))
    listing = Listing("test", "https://img.example/a.jpg")
    photo = Photo("id", "sha", None, 640, 400, listing, "", datetime.now(UTC), faces)
    return Edge(start, end, (Proof(photo, faces),))
