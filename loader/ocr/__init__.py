"""Finds the parts of a page that are pictures of text, and reads them."""
