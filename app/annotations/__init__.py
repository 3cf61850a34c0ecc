"""A model's reading of a document and its media, to a user's schema. It never makes an edge."""
