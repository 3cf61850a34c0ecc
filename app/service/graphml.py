"""People and edges as GraphML, for Gephi, NetworkX and the like."""

import re
from collections.abc import Iterable, Mapping
from io import BytesIO
from typing import Any

from app.evidence.chains import DISCLAIMER
from app.evidence.views import HopView, PersonView

# XML 1.0 cannot hold these, even escaped.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def as_graphml(
    people: Iterable[PersonView],
    edges: Iterable[HopView],
    *,
    unconfirmed: Iterable[HopView] = (),
    notice: str | None,
    about: Mapping[str, object],
) -> bytes:
    """An undirected graph, with one edge for each pair of people. `about` describes the whole. It blocks."""
    import networkx  # slow to import, and few runs need it

    small_print = {"disclaimer": DISCLAIMER, "notice": notice}
    graph: networkx.Graph[str] = networkx.Graph()
    graph.graph.update(_attributes(**about, **small_print))
    for person in people:
        facts = _attributes(label=person.name, wikidata_id=person.wikidata_id, description=person.description)
        graph.add_node(_text(person.id), **facts)
    # Where a pair comes twice, the first stands.
    for confirmed, hops in ((True, sorted(edges, key=lambda hop: -hop.confidence)), (False, unconfirmed)):
        for hop in hops:
            ends = _text(hop.from_id), _text(hop.to_id)
            if not graph.has_edge(*ends):
                # Gephi drops what is said of the whole graph, so each edge has the small print too.
                graph.add_edge(*ends, **_attributes(**_facts(hop), unconfirmed=not confirmed, **small_print))
    written = BytesIO()
    networkx.write_graphml_xml(graph, written)
    return written.getvalue()


def _facts(hop: HopView) -> dict[str, object]:
    photo = hop.photo
    return {
        "score": float(hop.confidence),
        "photo_count": hop.photo_count,
        "corroborated": hop.corroborated,
        "doubt": hop.doubt,
        "photo_id": photo.id,
        # Not `source`, which in an edge list is the person that an edge starts from.
        "photo_source": photo.source,
        "supplied": photo.supplied,
        "checks": " ".join(photo.checks),
        **photo.model_dump(
            include={
                "title",
                "image_url",
                "page_url",
                "author",
                "licence",
                "sha256",
                "taken_on",
                "taken_on_source",
            },
            by_alias=False,
        ),
    }


def _attributes(**values: object) -> dict[str, Any]:
    """GraphML has no null."""
    return {
        name: _text(value) if isinstance(value, str) else value
        for name, value in values.items()
        if value not in (None, "")
    }


def _text(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)
