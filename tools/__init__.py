"""Programs for those who work on Sameframe. They are not installed with it."""
