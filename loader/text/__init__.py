"""Characters, words and sentences: cleaning, writing systems, and joining lines."""
