"""Many filled forms as one table, for CSV, JSON lines or a database."""

from pincite.forms.table import FormTable, read_forms

__all__ = ["FormTable", "read_forms"]
