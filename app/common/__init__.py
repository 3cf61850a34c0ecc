"""The plumbing that every package shares. None of it knows what a search or a photo is."""
