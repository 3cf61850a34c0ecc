from importlib.util import find_spec

import pytest

# These modules import the extra's libraries. Without them, test_cutting.py still says why it is skipped.
collect_ignore = (
    []
    if find_spec("scenedetect")
    else ["test_splitting.py", "test_exports.py", "test_words.py", "test_changing.py"]
)


@pytest.fixture(autouse=True)
def needs_the_extra(video_extra):
    pass
