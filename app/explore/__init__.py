"""Browsing and correcting the stored evidence: people, their edges and photos. None of it spends."""
