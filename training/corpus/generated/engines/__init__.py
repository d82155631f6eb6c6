"""Each module sets the same document model with one real PDF producer."""
