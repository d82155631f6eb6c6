"""Questions about loaded documents: what is in a region, and what changed between versions."""
