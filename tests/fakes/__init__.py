"""Stand-ins for outside services, in their wire formats."""
