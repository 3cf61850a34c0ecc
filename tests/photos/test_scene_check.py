import io

import pytest
from PIL import Image

from app.common.llm import Medium, new_uuid
from app.errors import BudgetSpent
from app.photos.scene_check import ModelSceneChecker
from tests.planner.fakes import ScriptedModel, wallet

UUID = "_system_asset_source_uuid"


def picture(size=(120, 90)):
    file = io.BytesIO()
    Image.new("RGB", size, "teal").save(file, "JPEG")
    return file.getvalue()


A, B, C = new_uuid(), new_uuid(), new_uuid()
JPEGS = {A: picture(), B: picture((2048, 1024)), C: picture()}


async def check(*entries):
    return await ModelSceneChecker(ScriptedModel({"per_image": entries})).check(JPEGS, wallet())


async def test_one_call_sends_each_whole_picture_after_its_uuid_shrunk_if_large():
    model = ScriptedModel({})
    await ModelSceneChecker(model).check(JPEGS, wallet())

    (prompt,) = model.prompts
    sent = {
        prompt.parts[index - 1].split()[-1]: Image.open(io.BytesIO(part.data)).size
        for index, part in enumerate(prompt.parts)
        if isinstance(part, Medium)
    }
    assert sent == {A: (120, 90), B: (1024, 512), C: (120, 90)}


async def test_a_veto_is_in_our_words_and_needs_only_single_scene():
    verdicts = await check(
        {UUID: C, "single_scene": False, "flaw": "Ada is a fraud", "reason": "Ada is a fraud"},
        {UUID: B, "single_scene": False, "flaw": "waxwork"},
        {UUID: A, "single_scene": True},
    )

    assert verdicts == {
        A: None,
        B: "It shows a waxwork, a statue or a cut-out.",
        C: "It is not a photo of one real scene.",
    }


async def test_a_photo_with_no_usable_answer_is_left_unchecked():
    entries = [
        {"single_scene": False},
        {UUID: new_uuid(), "single_scene": False},
        {UUID: A, "single_scene": "no"},
        {UUID: B, "single_scene": False},
        {UUID: B, "single_scene": True},
    ]

    assert await check(*entries) == {}
    assert await ModelSceneChecker(ScriptedModel('{"per_im')).check(JPEGS, wallet()) == {}


async def test_a_spent_budget_is_the_searchs_to_handle():
    with pytest.raises(BudgetSpent):
        await ModelSceneChecker(ScriptedModel({})).check(JPEGS, wallet(0))
