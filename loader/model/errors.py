"""What can go wrong. Every message is one line that names the file and the cause."""


def system_cause(error: OSError) -> str:
    return (error.strerror or str(error)).lower()


class PinciteError(Exception):
    """The base of every error that Pincite raises on purpose."""


class LoadError(PinciteError):
    """A file could not be loaded."""

    def __init__(self, source: str, cause: str) -> None:
        super().__init__(source, cause)
        self.source = source
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.source}: {self.cause}"


class UnreadableFileError(LoadError):
    """The file is missing, or the system refuses to read it."""


class EmptyFileError(LoadError):
    """The file has no bytes or no pages."""


class NotPdfError(LoadError):
    """The file is something other than a PDF."""


class DamagedPdfError(LoadError):
    """The file is a PDF that cannot be repaired."""


class PasswordError(LoadError):
    """The file is locked, and the password is missing or wrong."""


class PageRangeError(LoadError):
    """None of the pages asked for is in the file."""


class UnreadPageError(LoadError):
    """In strict mode: a page has text that could not be read, is unsure, or was lost to damage."""


class ChangedFileError(LoadError):
    """The file is no longer the one in which the boxes were found."""


class LimitError(LoadError):
    """The file is past one of the `Limits` on size, time and memory."""


class CrashError(LoadError):
    """The PDF engine or the loader broke down on the file."""


class DocumentJsonError(LoadError):
    """The JSON is not a document's, or lacks what is asked of it."""


class LabelNotFoundError(PinciteError):
    """The label that a region is relative to is not printed in the document."""


class SectionNotFoundError(PinciteError):
    """No heading of the document fits the name."""


class WriteError(PinciteError):
    """A file or database table could not be written."""


class DownloadError(PinciteError):
    """A model or vocabulary is neither cached nor within reach. The message says how to supply it."""


class EndpointError(PinciteError):
    """An OpenAI-compatible endpoint is not set, is out of reach, or refuses the request."""
