"""Draws the demo's pictures. The same scene always gives the same pixels."""
