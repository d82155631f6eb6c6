"""Pages full of tables and of what only looks like them, drawn so that each row's place is known."""
