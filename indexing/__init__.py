"""Chunks to a searchable index."""
