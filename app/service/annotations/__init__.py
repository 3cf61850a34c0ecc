"""Annotation runs as priced jobs, with the schemas and uploads that they use."""

from app.service.annotations.annotator import Annotator
from app.service.annotations.service import ANNOTATION, Annotations

__all__ = ["ANNOTATION", "Annotations", "Annotator"]
