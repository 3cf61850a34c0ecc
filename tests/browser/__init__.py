"""A package, so that its browser and server are closed before the other tests run."""
