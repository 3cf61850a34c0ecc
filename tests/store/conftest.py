from tests.store.databases import backend, blank_url, clock, connect, postgres_template, store, url  # noqa: F401
