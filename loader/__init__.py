"""PDFs to documents of typed elements in reading order."""
