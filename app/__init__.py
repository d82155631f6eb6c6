"""Load PDFs into structured elements, chunk and search them, and cite the exact lines."""
