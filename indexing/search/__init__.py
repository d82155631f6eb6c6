"""A query to its best chunks."""
