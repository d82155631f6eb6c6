"""Reads charts that are vector drawings: their marks, axes, legend and values. `page.py` has the steps."""
