"""What counts as proof: people, photos, edges and chains. Nothing here does I/O."""
