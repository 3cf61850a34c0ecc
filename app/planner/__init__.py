"""The planner: a model proposes the next step and the words, and nothing it says is used unchecked."""

from app.planner.planner import ModelPlanner

__all__ = ["ModelPlanner"]
