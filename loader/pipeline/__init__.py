"""The order of the loader's stages: for each page, then for the whole document."""
