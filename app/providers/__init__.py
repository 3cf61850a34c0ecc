"""One adapter for each outside service. Each makes one attempt, and vendor errors become ours here."""
