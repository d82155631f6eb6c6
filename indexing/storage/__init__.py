"""Where an index is kept: a SQLite catalog and a Chroma collection, a Chroma server, or Parquet."""
