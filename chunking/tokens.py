"""Token counters over tiktoken and Hugging Face tokenizers."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import tiktoken
import tokenizers
from tokenizers.pre_tokenizers import BertPreTokenizer

from pincite.chunking.hub import DEFAULT_MODEL, model_file
from pincite.loader.model.errors import DownloadError

VOCABULARY_TIMEOUT_SECONDS = 20


@dataclass(slots=True, frozen=True)
class Tokenizer:
    """`count` gives the tokens of a text alone; a model adds `special` more to each input.

    It is `additive` if texts joined by white space count as much as they do apart.
    """

    count: Callable[[str], int]
    special: int = 0
    additive: bool = False


Encoder = Callable[[str | tuple[str, str]], tokenizers.Encoding]
TokenizerLike = str | Tokenizer | tiktoken.Encoding | tokenizers.Tokenizer


def get_tokenizer(tokenizer: TokenizerLike | None = None) -> Tokenizer:
    """A counter for a tiktoken encoding, an OpenAI model, or a Hugging Face model, folder or file.

    Without an argument, the default embedder's.
    """
    match tokenizer:
        case None | str():
            return _by_name(tokenizer or DEFAULT_MODEL)
        case tiktoken.Encoding():
            return Tokenizer(lambda text: len(tokenizer.encode_ordinary(text)))
        case tokenizers.Tokenizer():
            return _from_hugging_face(tokenizer)
        case Tokenizer():
            return tokenizer
    if not hasattr(tokenizer, "backend_tokenizer"):
        raise TypeError(
            "tokenizer must be a name, a tiktoken encoding, a fast Hugging Face tokenizer "
            f"or pincite.chunking.Tokenizer(count=function), not {type(tokenizer).__name__}"
        )
    return _from_hugging_face(tokenizer.backend_tokenizer)  # as `transformers` wraps it


def read_tokenizer(model: str, revision: str | None = None) -> tokenizers.Tokenizer:
    """The tokenizer in a `tokenizer.json`, a model's folder, or a model on the hub at that commit."""
    path = Path(model) if Path(model).is_file() else model_file(model, ["tokenizer.json"], revision=revision)
    try:
        return tokenizers.Tokenizer.from_file(str(path))
    except Exception as error:  # a plain one, before version 1.0
        raise DownloadError(f"{path}: not a tokenizer.json file") from error


@cache
def _by_name(name: str) -> Tokenizer:
    if "/" not in name:
        with suppress(KeyError):
            name = tiktoken.encoding_name_for_model(name)
        if name in tiktoken.list_encoding_names():
            return get_tokenizer(_download_encoding(name))
    return _from_hugging_face(read_tokenizer(name))


def encoder(tokenizer: tokenizers.Tokenizer) -> Encoder:
    """Encodes a text or a pair in full: no padding, no truncation, and "[SEP]" in the text is plain text."""
    if hasattr(tokenizer, "compile"):
        encode = tokenizer.compile().encode
        return lambda text: encode(text, encode_special_tokens=True, padding=None, truncation=None)
    # `transformers` requires the library's interface from before 1.0.
    own: Any = tokenizers.Tokenizer.from_str(tokenizer.to_str())
    own.no_padding()
    own.no_truncation()
    own.encode_special_tokens = True
    return lambda text: own.encode(text) if isinstance(text, str) else own.encode(*text)


def _from_hugging_face(tokenizer: tokenizers.Tokenizer) -> Tokenizer:
    additive = isinstance(tokenizer.pre_tokenizer, BertPreTokenizer)
    encode = encoder(tokenizer)
    special = len(encode(""))
    return Tokenizer(lambda text: len(encode(text)) - special, special, additive)


def _download_encoding(name: str) -> tiktoken.Encoding:
    """tiktoken downloads with no timeout, so it does that on a thread that can be left behind."""
    found: list[tiktoken.Encoding] = []

    def download() -> None:
        with suppress(OSError, ValueError):
            found.append(tiktoken.get_encoding(name))

    thread = threading.Thread(target=download, daemon=True)
    thread.start()
    thread.join(VOCABULARY_TIMEOUT_SECONDS)
    if not found:
        raise DownloadError(
            f"{name}: cannot download this tiktoken vocabulary. Use it once on a machine with a network and "
            "TIKTOKEN_CACHE_DIR set, copy that folder here and set TIKTOKEN_CACHE_DIR to it."
        )
    return found[0]
