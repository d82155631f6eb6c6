"""Layout analysis: from the marks on pages to elements in reading order."""
