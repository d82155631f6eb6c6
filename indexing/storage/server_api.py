"""The few calls of Chroma's HTTP API that an index needs.

Chroma's own client cannot be given a timeout, takes settings from any `.env` file, and needs SQLite 3.35.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from typing import Any
from urllib.parse import quote

from more_itertools import chunked

from pincite.indexing.arrays import Floats
from pincite.indexing.errors import StorageError
from pincite.indexing.storage.chroma import COLLECTION_CONFIGURATION
from pincite.indexing.storage.server_address import ServerAddress

RECORDS_A_CALL = 300  # Chroma Cloud takes and gives no more
READ_TIMEOUT_SECONDS = 15
WRITE_TIMEOUT_SECONDS = 120  # a server that many workers write to queues them

Json = dict[str, Any]


class ChromaApi:
    """A connection to one database of a server. Every failure is a `StorageError` without credentials."""

    def __init__(self, address: ServerAddress) -> None:
        self._address = address
        self._clients: dict[int, Any] = {}  # by process, as a forked child must not use its parent's sockets
        try:
            identity = self.call("GET", "auth/identity")
            tenant = address.tenant or _only([identity["tenant"]]) or "default_tenant"
            database = address.database or _only(identity["databases"]) or "default_database"
        except (KeyError, TypeError):
            self.close()
            raise self._error("not the answer of a Chroma server") from None
        except StorageError:
            self.close()
            raise
        self._collections = f"tenants/{quote(tenant)}/databases/{quote(database)}/collections"

    def close(self) -> None:
        if client := self._clients.pop(os.getpid(), None):
            client.close()

    def find_collection(self, name: str) -> str | None:
        """The collection's path in the API, or None if there is none of that name."""
        found = self.call("GET", f"{self._collections}/{quote(name, safe='')}", may_be_absent=True)
        return f"{self._collections}/{found['id']}" if found else None

    def create_collection(self, name: str) -> str:
        """As `find_collection`, but one that is not there is made."""
        body = {"name": name, "get_or_create": True, "configuration": COLLECTION_CONFIGURATION}
        return f"{self._collections}/{self.call('POST', self._collections, body, is_write=True)['id']}"

    def call(
        self,
        method: str,
        path: str,
        body: Json | None = None,
        *,
        is_write: bool = False,
        may_be_absent: bool = False,
    ) -> Any:
        """The JSON that the server answers, or with `may_be_absent` None for "not found"."""
        import httpx

        url = f"{self._address.origin}/api/v2/{path}"
        seconds = WRITE_TIMEOUT_SECONDS if is_write else READ_TIMEOUT_SECONDS
        if os.getpid() not in self._clients:
            self._clients[os.getpid()] = httpx.Client(headers=self._address.headers)
        try:
            response = self._clients[os.getpid()].request(method, url, json=body, timeout=seconds)
        except httpx.TimeoutException:
            raise self._error(f"the Chroma server did not answer within {seconds} s") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise self._error(f"cannot reach a Chroma server: {error}") from None
        if response.status_code == httpx.codes.NOT_FOUND and may_be_absent:
            return None
        if response.status_code in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN):
            raise self._error("the server refuses access: the password or API key is missing or wrong")
        with suppress(ValueError, KeyError, TypeError):
            if response.is_success:
                return response.json()
            raise self._error(f"Chroma failed: {response.json()['message']}")
        raise self._error(f"not the answer of a Chroma server (HTTP {response.status_code})")

    def _error(self, cause: str) -> StorageError:
        return StorageError(f"{self._address.url}: {' '.join(cause.split())}")


class RemoteCollection:
    """A collection on a server. It is made by the first write; until then it reads as empty."""

    def __init__(self, api: ChromaApi, name: str) -> None:
        self._api, self._name = api, name
        self._path: str | None = None

    def exists(self) -> bool:
        self._path = self._path or self._api.find_collection(self._name)
        return self._path is not None

    def get(self, ids: Sequence[str], *fields: str) -> dict[str, tuple[Any, ...]]:
        """The values of `fields`, such as "documents", by id, for those `ids` that exist."""
        found: dict[str, tuple[Any, ...]] = {}
        for batch in chunked(ids, RECORDS_A_CALL) if self.exists() else []:
            found |= self._get({"ids": batch}, fields)
        return found

    def documents(self) -> Iterator[tuple[str, str]]:
        """The id and the document of every record."""
        for offset in count(step=RECORDS_A_CALL) if self.exists() else []:
            page = self._get({"offset": offset, "limit": RECORDS_A_CALL}, ["documents"])
            yield from ((record_id, document) for record_id, (document,) in page.items())
            if len(page) < RECORDS_A_CALL:
                return

    def nearest(self, vector: Floats, wanted: int) -> list[str]:
        """The ids of the records nearest to `vector`, as many as are wanted and one call gives."""
        if not self.exists():
            return []
        body = {
            "query_embeddings": [vector.tolist()],
            "n_results": min(wanted, RECORDS_A_CALL),
            "include": [],
        }
        return list(self._api.call("POST", f"{self._path}/query", body)["ids"][0])

    def upsert(self, **columns: Sequence[Any]) -> None:
        """Takes `ids`, `embeddings`, and `documents` or `metadatas`, all of one length."""
        self._path = self._path or self._api.create_collection(self._name)
        for start in range(0, len(columns["ids"]), RECORDS_A_CALL):
            batch = {name: values[start : start + RECORDS_A_CALL] for name, values in columns.items()}
            self._api.call("POST", f"{self._path}/upsert", batch, is_write=True)

    def delete(self, *, ids: list[str] | None = None, where: Json | None = None) -> None:
        """Deletes the records with these ids, or those whose metadata match the filter."""
        if self.exists():
            self._api.call("POST", f"{self._path}/delete", {"ids": ids, "where": where}, is_write=True)

    def _get(self, selection: Json, fields: Sequence[str]) -> dict[str, tuple[Any, ...]]:
        answer = self._api.call("POST", f"{self._path}/get", selection | {"include": fields})
        return dict(zip(answer["ids"], zip(*(answer[name] for name in fields), strict=True), strict=True))


def _only(names: list[str]) -> str | None:
    """The one tenant or database that the credentials are for, if there is just one."""
    return names[0] if len(set(names)) == 1 and names[0] != "*" else None
