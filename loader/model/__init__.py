"""The data that all other parts share: elements, geometry, the report, options and errors."""
