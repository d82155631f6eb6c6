"""Gives hard pages and figures to a vision model of the user's, and marks what it answers."""
