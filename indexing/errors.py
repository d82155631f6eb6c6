"""What can go wrong with an index. Every message is one line that names it and the cause."""

from pincite.loader.model.errors import PinciteError


class StorageError(PinciteError):
    """The index cannot be read or written: it is missing, the disk is full, the server is down."""


class IndexFormatError(StorageError):
    """A later release wrote the index."""


class IndexLockedError(StorageError):
    """Another process is writing to the index."""


class AmbiguousNameError(PinciteError, ValueError):
    """A name fits several files, where it has to mean one."""


class NotIndexedError(PinciteError, LookupError):
    """The index has no such file."""


class EmbedderError(PinciteError):
    """The embedder is not the index's, is not installed, or does not fit the chunk settings."""


class ClusterError(PinciteError):
    """Ray is not installed, its cluster is out of reach, or its workers cannot run Pincite."""


class QuestionsError(PinciteError):
    """A file of questions to evaluate on cannot be read, or has a faulty line."""
