"""Documents as Markdown, HTML, JSON, pictures and highlighted PDFs."""
