"""Builds PDFs whose structure is known, for fitting the layout models. See docs/models.md."""
