"""Gives an index another embedder, without reading any PDF."""

from dataclasses import asdict, replace

from pincite.indexing.errors import EmbedderError
from pincite.indexing.models.embedders import NamedEmbedder, is_named
from pincite.indexing.storage import chroma
from pincite.indexing.storage.lock import EMBEDDING, holding
from pincite.indexing.storage.sink import EMBEDDER_REVISION, SETTINGS
from pincite.indexing.storage.store import Store
from pincite.indexing.sync.preparing import Preparer
from pincite.indexing.sync.settings import RequestedSettings, Settings


def change_embedder(
    store: Store, settings: Settings, requested: RequestedSettings, timeout: float | None
) -> None:
    """Records the embedder of `settings` and drops all vectors in one step, then cuts the chunks anew for it.

    If that is stopped, the index works all the same, with some chunks as the earlier model counted them.
    """
    if store.server:
        raise EmbedderError("a server's collection cannot change its embedder; sync the files to a new one")
    if is_named(settings.embedder):
        settings = replace(settings, tokenizer=None)
    catalog, chunker = store.catalog, settings.chunker()
    with holding(catalog.folder, EMBEDDING, timeout), store.writing(timeout, publishes=False):
        with catalog.transaction(write=True):
            catalog.set(SETTINGS, asdict(settings))
            catalog.set(EMBEDDER_REVISION, None)
            if embedder := requested.load_embedder(store):
                embedder.embed_query("test")  # one that does not work leaves the index as it was
            if isinstance(embedder, NamedEmbedder):
                catalog.set(EMBEDDER_REVISION, embedder.revision)
            catalog.set("dimensions", None)
            catalog.query("DELETE FROM vectors")
            catalog.query(
                "UPDATE files SET missing_vectors = CASE WHEN ? THEN chunks ELSE 0 END", bool(embedder)
            )
            catalog.note_change()
            chroma.discard(catalog)
        failures = catalog.failures()  # a write would bring their older versions back into search
        for record in store.records():
            if record.path not in failures and (packed := catalog.document(record)):
                file = Preparer(record, chunker).from_stored(packed)
                file.record = replace(file.record, missing_vectors=len(file.chunks) if embedder else 0)
                catalog.put(file)
