"""A verified chain, an editor's footage or both, told as a short film.

`brief` holds what is asked for, and `shots` and `footage` give the material. `editor` makes the
edit list: `planner` writes beats, `picker` chooses shots, `assembly` and `lengths` put them on a timeline and
`verifier` reviews it. `render` turns an edit list into an MP4 or a timeline. `service` runs
those as jobs, and `cutlist` is the text file in which a user changes a cut.
"""

import os

# ONNX Runtime, which finds speech and ranks shots, would otherwise report its use to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
