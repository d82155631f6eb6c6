"""One process's work on one file: open it, read pages, then make the document or give the pages away."""

import pickle
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple, TypeVar, TypeVarTuple

from pincite.loader.document import Document
from pincite.loader.formats.conversion import digest_of
from pincite.loader.model.errors import CrashError, LimitError, PinciteError, UnreadPageError
from pincite.loader.model.limits import PageLimitError
from pincite.loader.model.options import Options
from pincite.loader.parallel.gc_tuning import lasting_objects, rare_collections
from pincite.loader.pdf.source import open_pdf

with lasting_objects():
    from pincite.loader.pipeline.context import read_context
    from pincite.loader.pipeline.document import make_document
    from pincite.loader.pipeline.page import PageReader
    from pincite.loader.pipeline.page_result import PageResult

Arguments = TypeVarTuple("Arguments")
T = TypeVar("T")

_FINISHING_SHARE = 0.02  # of a page's time limit, allowed for each page when the document is made


class Job(NamedTuple):
    """A file to load: its name for messages, its bytes, and how to read it."""

    name: str
    data: bytes
    options: Options
    exported: bytes | None = None  # by LibreOffice, of an Office file


class Session:
    """Holds one open file at a time. Use its methods through `call`, as a `Worker` has only that.

    `set_timeout` is told, before each step, how many seconds it may take.
    """

    job: Job

    def __init__(self, set_timeout: Callable[[float], None] = lambda seconds: None) -> None:
        self._set_timeout = set_timeout
        self._cleanup = ExitStack()
        self._results: list[PageResult] = []

    def call(self, method: Callable[["Session", *Arguments], T], *args: *Arguments) -> T:
        """Runs one of the methods below. Whatever goes wrong becomes a typed error, and closes the file."""
        self._started = time.monotonic()
        try:
            with ExitStack() as on_error:
                on_error.push(self._cleanup)
                result = method(self, *args)
                on_error.pop_all()
        except PinciteError:
            raise
        except PageLimitError as error:
            raise LimitError(self.job.name, str(error)) from None
        except MemoryError:
            self.close()
            raise LimitError(self.job.name, "needs more memory than it may have") from None
        except Exception as error:
            raise CrashError(self.job.name, f"the loader failed on it ({error!r})") from error
        self._seconds_spent += time.monotonic() - self._started
        return result

    def open(self, job: Job) -> list[int]:
        """Opens the job's file, and returns the numbers of the pages to read."""
        self.close()
        self.job, self._seconds_spent = job, 0.0
        self._allow_time()
        self._file = self._cleanup.enter_context(
            open_pdf(job.data, job.name, job.options.password, job.options.limits, job.exported)
        )
        self._cleanup.enter_context(rare_collections())
        self._numbers = job.options.page_numbers(self._file.pdf.page_count, job.name)
        self._reader = PageReader(self._file, job.options)
        return self._numbers

    def read(self, numbers: list[int]) -> None:
        """Reads these pages, and keeps them for `finish`."""
        for number in numbers:
            self._allow_time()
            self._results.append(self._reader.read(number))

    def read_as_helper(self, numbers: list[int]) -> bytes:
        """Reads these pages, and returns them pickled for the owner's `finish`."""
        self.read(numbers)
        results, self._results = self._results, []
        return pickle.dumps(results)

    def finish(self, helpers_pages: list[bytes], convert: Callable[[Document], T]) -> T:
        """Makes the document of this session's and its helpers' pages, converts it, and closes the file."""
        self._allow_time(len(self._numbers))
        self._results += [result for part in helpers_pages for result in pickle.loads(part)]
        # What MuPDF makes of a damaged page depends on the pages that it read before.
        if helpers_pages and any("repaired" in result.report.flags for result in self._results):
            self.read(self.open(self.job))
            return self.finish([], convert)
        context = read_context(self._file, self.job.options, self._numbers, self._allow_time)
        self._allow_time(len(self._numbers) + len(context))
        self._results.sort(key=lambda result: result.layout.number)
        document = make_document(self._file, self._results, context, audit=self.job.options.audit)
        self._results = []
        document.digest = digest_of(self.job.data)
        document.bind_elements()
        options = self.job.options
        if options.strict and (problems := document.report.problems):
            raise UnreadPageError(self.job.name, "; ".join(problems))
        if options.images is not None:
            from pincite.loader.export.images import export_images

            export_images(self._file.pdf, document, Path(options.images), self._allow_time)
            self._allow_time(len(self._numbers))
        converted = convert(document)
        self.close()
        return converted

    def close(self) -> None:
        self._results = []
        self._cleanup.close()

    def _allow_time(self, pages_to_finish: int = 0) -> None:
        """Gives the next step a page's time and a share for each of those, or what is left of the file's."""
        limits = self.job.options.limits
        left = limits.file_seconds - self._seconds_spent - (time.monotonic() - self._started)
        if left <= 0:
            raise LimitError(self.job.name, f"takes longer than the limit of {limits.file_seconds:g} s")
        self._set_timeout(min(left, (1 + _FINISHING_SHARE * pages_to_finish) * limits.page_seconds))
