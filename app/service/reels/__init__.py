"""Reels and their videos, as jobs."""
