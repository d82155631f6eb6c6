"""Documents to token-bounded chunks that cite their lines."""

from pincite.chunking.chunker import CHUNKER_VERSION, chunk
from pincite.chunking.model import Chunk
from pincite.chunking.tokens import Tokenizer, get_tokenizer

__all__ = ["CHUNKER_VERSION", "Chunk", "Tokenizer", "chunk", "get_tokenizer"]
