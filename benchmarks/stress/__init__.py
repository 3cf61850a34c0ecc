"""Load and faults, against real server and worker processes on loopback."""
