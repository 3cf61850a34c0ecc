"""Many assets at once: a folder becomes a table, with a row for each asset.

`assets` finds and stores the assets, `service` runs the batch, and `table` writes its results.
"""
