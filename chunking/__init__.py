"""Documents to token-bounded chunks that cite their lines."""
