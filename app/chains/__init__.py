"""The search for a chain between two people, as callers meet it: one search, a batch, or a free preview.

`app.search` does the searching. `app.features` says how this folder joins the product.
"""
