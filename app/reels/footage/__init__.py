"""An editor's own video and sound, turned into shots that the three roles can edit.

The files stay where they are, and only the command opens them: `folder` finds them, and `splitting` makes the
`log` of their shots, with what `speech` hears through `whisper`.
"""
