"""The passages nearest to a claim, and how they differ from it. Nothing here judges whether it is true."""
