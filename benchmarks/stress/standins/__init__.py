"""The outside services in their wire formats, as a process of their own, with a bill."""
