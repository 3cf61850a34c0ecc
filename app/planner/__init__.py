"""The planner proposes a search's next step and words its narration and summary.

A language model does this if one is set. Its answer is validated, and a heuristic replaces an invalid one.
"""

from app.planner.proposing import ModelPlanner

__all__ = ["ModelPlanner"]
