"""A model's reading of a document and its media, to a user's schema. It never makes an edge.

`engine` builds the prompt and checks the answer, and `service` runs that as a job.
"""
