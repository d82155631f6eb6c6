"""Runs a sync on a Ray cluster. Only this package imports Ray."""
