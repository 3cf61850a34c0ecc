"""Jobs of any kind.

`kinds` has all that a caller may do with one, `batching` adds what a kind of batch needs, and `manager`
admits them. `running` runs them in this process on SQLite, and `postgres` on workers.
"""
