"""Finds a quote, or the sentence that supports it, in plain text. Nothing here knows of pages or boxes."""
