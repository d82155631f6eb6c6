"""Layout analysis of the whole document: roles, joins across pages, and heading levels."""
