"""HTTP: routes, event streams and access. Routes only parse, call a service and reply."""
