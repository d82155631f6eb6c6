"""Makes the corpus and fits the layout models. Not installed."""
