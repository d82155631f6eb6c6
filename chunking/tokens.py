"""Token counters over tiktoken and Hugging Face tokenizers."""

import json
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import tiktoken
import tokenizers
from tokenizers.normalizers import BertNormalizer
from tokenizers.pre_tokenizers import BertPreTokenizer

from pincite.chunking.hub import DEFAULT_MODEL, model_file
from pincite.chunking.openai_counts import ENCODINGS, remembering_counter
from pincite.loader.model.errors import DownloadError

VOCABULARY_TIMEOUT_SECONDS = 20
_PLAIN_TEXT = re.compile(
    "[\n -~¡-¬®-´¶-¿×÷‐-‧€™−■-◿☐-☒]*+"
)  # no accents, control characters or other scripts


@dataclass(slots=True, frozen=True)
class Tokenizer:
    """`count` gives the tokens of a text alone; a model adds `special` more to each input.

    It is `additive` if texts joined by white space count as much as they do apart. `quick_counter` makes a
    function for the texts of one document, which gives what `count` does in less time.
    """

    count: Callable[[str], int]
    special: int = 0
    additive: bool = False
    quick_counter: Callable[[], Callable[[str], int]] | None = None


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
            return _from_tiktoken(tokenizer)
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
    if additive and isinstance(tokenizer.normalizer, BertNormalizer) and not _has_added_words(tokenizer):
        return _from_bert(tokenizer)
    encode = encoder(tokenizer)
    special = len(encode(""))
    return Tokenizer(lambda text: len(encode(text)) - special, special, additive)


def _has_added_words(tokenizer: tokenizers.Tokenizer) -> bool:
    return not all(token["special"] for token in json.loads(tokenizer.to_str())["added_tokens"])


def _from_bert(tokenizer: tokenizers.Tokenizer) -> Tokenizer:
    """Plain text skips BERT's normalizer, which takes most of the time and would only lower its case."""
    bare: Any = copy(tokenizer)
    lowers_case, bare.normalizer = bare.normalizer.lowercase, None
    encode_plain = encoder(bare)
    full_encoder = cache(partial(encoder, copy(tokenizer)))  # slow to make, and not always needed
    special = len(encode_plain(""))

    def count(text: str) -> int:
        return len(full_encoder()(text)) - special

    def quick_count(text: str) -> int:
        if _PLAIN_TEXT.fullmatch(text):
            return len(encode_plain(text.lower() if lowers_case else text)) - special
        return count(text)

    return Tokenizer(count, special, additive=True, quick_counter=lambda: quick_count)


def _from_tiktoken(encoding: tiktoken.Encoding) -> Tokenizer:
    encode = encoding.encode_ordinary

    def count(text: str) -> int:
        return len(encode(text))

    return Tokenizer(count, quick_counter=remembering_counter(count) if encoding.name in ENCODINGS else None)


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
