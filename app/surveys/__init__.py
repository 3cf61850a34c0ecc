"""Surveys: everyone who has been photographed with some people, and the map that grows out from them."""
