"""Measurements of Pincite beside its peers. Not part of the installed package."""
