"""Finds tables and builds their grids."""
