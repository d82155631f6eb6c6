"""The embedders and rerankers."""
