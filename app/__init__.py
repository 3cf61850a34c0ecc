"""Sameframe links two public figures by a chain of verified public photos."""
