"""Brings an index in line with a set of files: plan, read and write, then remove what is gone."""
