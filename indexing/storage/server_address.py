"""The URL of a Chroma server, split into what may be shown and what is secret."""

import os
import re
from base64 import b64encode
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import unquote

from pincite.indexing.errors import StorageError
from pincite.indexing.storage.chroma import COLLECTION
from pincite.loader.pdf.source import PathLike

# The credentials end at the last "@", so a password that was not percent-encoded is still taken out whole.
_URL = re.compile(r"(?P<scheme>.*?)://(?:(?P<credentials>.*)@)?(?P<host>[^/?#]*)(?P<path>[^?#]*)", re.DOTALL)
_CLOUD_HOST = re.compile(r"[\w.-]+\.trychroma\.com(:\d+)?", re.IGNORECASE)


def is_url(location: object) -> bool:
    return isinstance(location, str) and "://" in location


def public_location(location: PathLike) -> PathLike:
    """A folder as it is, and a URL without its credentials."""
    return ServerAddress.parse(str(location)).url if is_url(location) else location


@dataclass(slots=True, frozen=True)
class ServerAddress:
    """`url` is the URL without credentials, and `origin` its scheme, host and port."""

    url: str
    origin: str
    collection: str
    headers: dict[str, str] = field(repr=False)  # these carry the credentials
    tenant: str | None = None
    database: str | None = None

    @classmethod
    def parse(cls, url: str) -> Self:
        """Reads `http[s]://[user:password@ or :key@]host[:port][/collection]`.

        Chroma Cloud's environment variables are used for Chroma Cloud alone, so its key goes nowhere else.
        """
        parts = _URL.match(url)
        assert parts, "the caller checks `is_url`"
        scheme = parts["scheme"].lower()
        origin = f"{scheme}://{parts['host']}"
        shown = origin + parts["path"]
        if scheme not in ("http", "https"):
            raise StorageError(f"{shown}: an index is a folder, or a Chroma server's http:// or https:// URL")
        is_cloud = scheme == "https" and _CLOUD_HOST.fullmatch(parts["host"])
        variables = os.environ if is_cloud else {}
        user, _, password = map(unquote, (parts["credentials"] or "").partition(":"))
        headers = {}
        if user:
            headers["Authorization"] = f"Basic {b64encode(f'{user}:{password}'.encode()).decode()}"
        elif key := (password or variables.get("CHROMA_API_KEY", "")).strip():
            if not (key.isascii() and key.isprintable()):  # the HTTP library's own refusal would quote it
                raise StorageError(f"{shown}: the API key has characters that no key can have")
            headers = {"X-Chroma-Token": key, "Authorization": f"Bearer {key}"}
        collection = parts["path"].strip("/") or COLLECTION
        tenant, database = variables.get("CHROMA_TENANT"), variables.get("CHROMA_DATABASE")
        return cls(shown, origin, collection, headers, tenant, database)
