"""The two-ended search. It knows no web framework, database or vendor: see `ports` for what it needs."""
