"""A result as a file: `formats` has the table of formats, and `pack` makes the evidence pack."""
