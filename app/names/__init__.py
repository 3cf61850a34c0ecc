"""Turns what someone typed into the person they meant."""

from app.names.resolver import Match, NameIndex, NameResolver

__all__ = ["Match", "NameIndex", "NameResolver"]
