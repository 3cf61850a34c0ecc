"""A verified chain told as a short film. `director` makes the edit, and `film` renders it."""
