"""Annotations as material for a reel."""

from app.evidence.photos import Box
from app.reels.render.canvas import Canvas
from app.reels.render.film import pictures
from app.reels.shots import Note, note_of
from tests.annotations.samples import picture
from tests.reels.samples import Roles, chain, make, shown

BANNER = Box(0.3, 0.65, 0.4, 0.3)


def test_nested_fields_and_supported_regions_are_read_but_not_reasoning():
    regions = [
        {"box": vars(BANNER) | {"label": "banner"}, "supported": True},
        {"box": {"left": None, "label": "nowhere"}, "supported": False},
    ]
    why = {"reasoning": "It is red.", "image_regions": regions}
    value = {"objects": [{"kind": "banner", "kind_justification": why, "count": 1}], "tags": ["night"]}

    assert note_of([value, {"mood": "night"}]) == Note("banner night", {"banner": BANNER})


async def test_a_region_clear_of_the_faces_is_a_cutaway_that_names_nobody():
    note = Note(regions={"a hat": Box(0.2, 0.1, 0.2, 0.2), "a banner": BANNER, "all": Box(0, 0.6, 1, 0.4)})
    model = Roles(pick={"shots": [{"id": "h1p1-detail1", "reason": "It sets the scene."}]})

    reel = await make(model, of=chain(1, 1), seconds=6, notes={"photo-1-1": note})

    offered = [shot["description"] for shot in model.asked("pick_shots")[0]["shots"] if not shot["people"]]
    assert offered == ["A detail: a banner. At the harbour"]
    proof, detail = shown(reel)
    assert (len(proof.labels), detail.labels, detail.text) == (2, (), "A detail of the photo")
    alone = reel.model_copy(update={"cuts": (detail,)})
    drawn = sum(1 for _ in pictures(Canvas(alone, "wide", {"photo-1-1": picture()}, demo=False), {}))
    assert drawn == round(24 * detail.seconds)
