"""Reads formulas from glyphs, their places and the bars among them, and writes them as LaTeX."""
