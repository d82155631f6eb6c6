"""The few calls of Chroma's HTTP API that an index needs.

Chroma's own client cannot be given a timeout, takes settings from any `.env` file, and needs SQLite 3.35.
"""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count, islice
from typing import Any
from urllib.parse import quote

from more_itertools import chunked

from pincite.indexing.arrays import Floats
from pincite.indexing.errors import StorageError
from pincite.indexing.storage.chroma import COLLECTION_CONFIGURATION
from pincite.indexing.storage.server_address import ServerAddress
from pincite.loader.model.endpoint import WITHOUT_PROXY
from pincite.loader.model.json_values import Json

RECORDS_A_CALL = 300  # Chroma Cloud takes and gives no more
MOST_KEYS, KEY_BYTES, VALUE_BYTES = 32, 36, 4096  # of a record's metadata, on Chroma Cloud
RETRY_SECONDS = (0.5, 1, 2, 4, 8)  # the pauses after answers that say that the server is busy
_BUSY_STATUSES = (429, 502, 503, 504)
READ_TIMEOUT_SECONDS = 15
WRITE_TIMEOUT_SECONDS = 120  # a server that many workers write to queues them
_NOT_CHROMA = "not the answer of a Chroma server"


def is_storable(value: object) -> bool:
    return len(str(value).encode()) <= VALUE_BYTES


def storable_part(metadata: Json) -> Json:
    """As much of a record's metadata as any server takes, from the first key on."""
    fitting = (
        item for item in metadata.items() if len(item[0].encode()) <= KEY_BYTES and is_storable(item[1])
    )
    return dict(islice(fitting, MOST_KEYS))


class ChromaApi:
    """A connection to one database of a server. Every failure is a `StorageError` without credentials."""

    def __init__(self, address: ServerAddress) -> None:
        self._address = address
        self._clients: dict[int, Any] = {}  # by process, as a forked child must not use its parent's sockets
        try:
            identity = self.call("GET", "auth/identity")
            tenant = address.tenant or _only([identity["tenant"]]) or "default_tenant"
            database = address.database or _only(identity["databases"]) or "default_database"
        except (KeyError, TypeError, StorageError) as error:
            self.close()
            raise error if isinstance(error, StorageError) else self._error(_NOT_CHROMA) from None
        self.collections = f"tenants/{quote(tenant)}/databases/{quote(database)}/collections"

    def close(self) -> None:
        if client := self._clients.pop(os.getpid(), None):
            client.close()

    def call(self, method: str, path: str, body: Json | None = None, *, is_write: bool = False) -> Any:
        """The JSON that the server answers. "Not found" raises `_NotFoundError`."""
        import httpx

        url = f"{self._address.origin}/api/v2/{path}"
        seconds = WRITE_TIMEOUT_SECONDS if is_write else READ_TIMEOUT_SECONDS
        try:
            if os.getpid() not in self._clients:
                self._clients[os.getpid()] = httpx.Client(headers=self._address.headers, mounts=WITHOUT_PROXY)
            for pause in (0, *RETRY_SECONDS):
                time.sleep(pause)
                response = self._clients[os.getpid()].request(method, url, json=body, timeout=seconds)
                if response.status_code not in _BUSY_STATUSES:
                    break
        except httpx.TimeoutException:
            raise self._error(f"the Chroma server did not answer within {seconds} s") from None
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:  # the last for a faulty proxy's URL
            raise self._error(f"cannot reach a Chroma server: {error}") from None
        if response.status_code in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN):
            raise self._error("the server refuses access: the password or API key is missing or wrong")
        cause = f"{_NOT_CHROMA} (HTTP {response.status_code})"
        with suppress(ValueError, KeyError, TypeError):
            if response.is_success:
                return response.json()
            cause = f"Chroma failed: {response.json()['message']}"
        raise self._error(
            cause, _NotFoundError if response.status_code == httpx.codes.NOT_FOUND else StorageError
        )

    def _error(self, cause: str, kind: type[StorageError] = StorageError) -> StorageError:
        return kind(f"{self._address.url}: {' '.join(cause.split())}")


class _NotFoundError(StorageError):
    pass


class RemoteCollection:
    """A collection on a server. It is made by the first write; until then it reads as empty."""

    def __init__(self, api: ChromaApi, name: str) -> None:
        self._api, self._name = api, name
        self._id: str | None = None

    def get(self, ids: Sequence[str], *fields: str) -> dict[str, tuple[Any, ...]]:
        """The values of `fields`, such as "documents", by id, for those `ids` that exist."""
        found: dict[str, tuple[Any, ...]] = {}
        for batch in chunked(ids, RECORDS_A_CALL):
            found |= self._get({"ids": batch}, fields)
        return found

    def documents(self) -> Iterator[tuple[str, str]]:
        """The id and the document of every record."""
        for offset in count(step=RECORDS_A_CALL):
            page = self._get({"offset": offset, "limit": RECORDS_A_CALL}, ["documents"])
            yield from ((record_id, document) for record_id, (document,) in page.items())
            if len(page) < RECORDS_A_CALL:
                return

    def nearest(self, vector: Floats, wanted: int) -> list[str]:
        """The ids of the records nearest to `vector`, as many as are wanted and one call gives."""
        body = {
            "query_embeddings": [vector.tolist()],
            "n_results": min(wanted, RECORDS_A_CALL),
            "include": [],
        }
        answer = self._call("query", body)
        return answer["ids"][0] if answer else []

    def upsert(self, **columns: Sequence[Any]) -> None:
        """Takes `ids`, `embeddings`, and `documents` or `metadatas`, all of one length."""
        for start in range(0, len(columns["ids"]), RECORDS_A_CALL):
            self._call(
                "upsert", {name: values[start : start + RECORDS_A_CALL] for name, values in columns.items()}
            )

    def delete(self, **selection: object) -> None:
        """Deletes the records with these `ids`, or those whose metadata match `where`."""
        self._call("delete", selection)

    def _get(self, selection: Json, fields: Sequence[str]) -> dict[str, tuple[Any, ...]]:
        if not (answer := self._call("get", selection | {"include": fields})):
            return {}
        return dict(zip(answer["ids"], zip(*(answer[name] for name in fields), strict=True), strict=True))

    def _call(self, action: str, body: Json) -> Any:
        """The answer, or None if there is no such collection. One that was built anew has another id."""
        api, is_write = self._api, action in ("upsert", "delete")
        if self._id:
            with suppress(_NotFoundError):
                return api.call("POST", f"{api.collections}/{self._id}/{action}", body, is_write=is_write)
        if action == "upsert":
            new = {"name": self._name, "get_or_create": True, "configuration": COLLECTION_CONFIGURATION}
            self._id = api.call("POST", api.collections, new, is_write=True)["id"]
        else:
            try:
                self._id = api.call("GET", f"{api.collections}/{quote(self._name, safe='')}")["id"]
            except _NotFoundError:
                return None
        return api.call("POST", f"{api.collections}/{self._id}/{action}", body, is_write=is_write)


def _only(names: list[str]) -> str | None:
    """The one tenant or database that the credentials are for, if there is just one."""
    return names[0] if len(set(names)) == 1 and names[0] != "*" else None
