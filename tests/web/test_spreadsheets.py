import csv
import io
from datetime import UTC, datetime

import pytest

from app.budget import Spent
from app.chains.exports import search_export
from app.chains.views import SearchView
from app.evidence.graph import DISCLAIMER
from app.evidence.views import PersonView
from app.exports.formats import as_csv
from app.search.request import Options


def exported(name):
    person = PersonView(id="name:x", name=name)
    now = datetime.now(UTC)
    search = SearchView(
        **{"id": "1", "status": "not_found", "personA": person, "personB": person, "spent": Spent()},
        **{"options": Options(), "goal": "any", "parentId": None, "mine": True, "demo": False},
        **{"notice": None, "createdAt": now, "endedAt": now},
    )
    (row,) = csv.DictReader(io.StringIO(as_csv(search_export(search)).decode("utf-8-sig"), newline=""))
    return row


@pytest.mark.parametrize("cell", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1", "＝1"])
def test_a_cell_that_starts_like_a_formula_stays_text(cell):
    assert exported(cell)["person_a"] == f"'{cell}"


def test_other_text_is_untouched_and_a_search_with_no_chain_still_has_its_row():
    row = exported('Zoë "Z", Jr.;\n=1')

    assert (row["person_a"], row["status"], row["disclaimer"]) == (
        'Zoë "Z", Jr.;\n=1',
        "not_found",
        DISCLAIMER,
    )
