"""Where a quote is printed, word for word."""
