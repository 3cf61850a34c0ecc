"""Fetches pictures safely, prepares them for recognition and screens out composites."""
