"""Other formats. Each becomes a PDF first, and then takes the one pipeline."""
