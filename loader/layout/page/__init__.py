"""Layout analysis of one page: columns, figures, paragraphs and reading order."""
