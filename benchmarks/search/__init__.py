"""The search against a one-ended greedy baseline, on a simulated web."""
