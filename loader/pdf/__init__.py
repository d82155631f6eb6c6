"""Opens PDFs and reads their pages and dictionaries with PyMuPDF or pdfplumber."""
