"""Form fields: their values, their labels, and their place in the page's text."""
