"""An editor's own video and sound, turned into shots that the three roles can edit.

The files stay where they are, and only the command opens them: `folder` finds them, `splitting` makes the
`log` of their shots, and `app.reels.reading` may have a model add to it.
"""
