import re

import app.wiring  # noqa: F401  (Two errors are defined beside what they carry.)
from app import errors


def test_the_drawing_shows_every_error_under_its_parent():
    drawn, ancestors = {}, ["SameframeError"]
    for indent, name in re.findall(r"^([│ ]*)[├└]── (\w+)", errors.__doc__, re.MULTILINE):
        del ancestors[len(indent) // 4 + 1 :]
        drawn[name] = ancestors[-1]
        ancestors.append(name)

    def below(parent):
        for child in parent.__subclasses__():
            if child.__module__.startswith("app."):
                yield child.__name__, parent.__name__
                yield from below(child)

    assert drawn == dict(below(errors.SameframeError))
