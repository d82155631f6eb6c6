"""One process's work on one file: open it, read some pages, then hand them over or make the document."""

import pickle
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Concatenate, NamedTuple, ParamSpec, TypeVar

from pincite.loader.document import Document
from pincite.loader.export.images import export_images
from pincite.loader.model.errors import CrashError, LimitError, PinciteError, UnreadPageError
from pincite.loader.model.limits import PageLimitError
from pincite.loader.model.options import Options
from pincite.loader.parallel.gc_tuning import rare_collections
from pincite.loader.pdf.source import digest_of, open_pdf
from pincite.loader.pipeline.context import read_context
from pincite.loader.pipeline.document import make_document
from pincite.loader.pipeline.page import PageReader, PageResult

P = ParamSpec("P")
T = TypeVar("T")

_FINISHING = 0.02  # of the time that is allowed for a page, for each page


class Job(NamedTuple):
    name: str
    data: bytes
    options: Options


class Session:
    """`watch` is told how many seconds the next step may take."""

    job: Job

    def __init__(self, watch: Callable[[float], None] = lambda seconds: None) -> None:
        self._watch = watch
        self._open = ExitStack()
        self._results: list[PageResult] = []
        self._packed: list[bytes] = []

    def call(self, method: Callable[Concatenate["Session", P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Runs one of the methods below. Whatever goes wrong becomes a typed error, and closes the file."""
        self._started = time.monotonic()
        try:
            with ExitStack() as on_error:
                on_error.push(self._open)
                result = method(self, *args, **kwargs)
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
        self._spent += time.monotonic() - self._started
        return result

    def open(self, job: Job) -> list[int]:
        """The numbers of the pages that are wanted."""
        self.close()
        self.job, self._spent = job, 0.0
        self._allow(1)
        self._file = self._open.enter_context(open_pdf(job.data, job.name, job.options.password))
        self._open.enter_context(rare_collections())
        self._numbers = job.options.page_numbers(self._file.pdf.page_count, job.name)
        self._reader = PageReader(self._file, job.options)
        return self._numbers

    def read(self, numbers: list[int]) -> None:
        for number in numbers:
            self._allow(1)
            self._results.append(self._reader.best_result(number))

    def read_for_another(self, numbers: list[int]) -> None:
        self.read(numbers)
        self._packed.append(pickle.dumps(self._results, pickle.HIGHEST_PROTOCOL))
        self._results = []

    def hand_over(self) -> list[bytes]:
        packed = self._packed
        self.close()
        return packed

    def finish(self, packed: list[bytes], convert: Callable[[Document], T]) -> T:
        """`packed` are the pages that other sessions read."""
        self._allow(1 + _FINISHING * len(self._numbers))
        self._results += [result for part in packed for result in pickle.loads(part)]
        # What MuPDF makes of a damaged page depends on the pages that it read before.
        if packed and any("repaired" in result.layout.report.flags for result in self._results):
            self.read(self.open(self.job))
            return self.finish([], convert)
        context = read_context(self._file, self.job.options, self._numbers, lambda: self._allow(1))
        self._allow(1 + _FINISHING * (len(self._numbers) + len(context)))
        self._results.sort(key=lambda result: result.layout.number)
        document = make_document(self._file, self._results, context)
        self._results = []
        document.digest = digest_of(self.job.data)
        options = self.job.options
        if options.strict and (problems := document.report.problems):
            raise UnreadPageError(self.job.name, "; ".join(problems))
        if options.images is not None:
            export_images(self._file.pdf, document, Path(options.images), lambda: self._allow(1))
            self._allow(1 + _FINISHING * len(self._numbers))
        converted = convert(document)
        self.close()
        return converted

    def close(self) -> None:
        self._results, self._packed = [], []
        self._open.close()

    def _allow(self, pages: float) -> None:
        limits = self.job.options.limits
        left = limits.file_seconds - self._spent - (time.monotonic() - self._started)
        if left <= 0:
            raise LimitError(self.job.name, f"takes longer than the limit of {limits.file_seconds:g} s")
        self._watch(min(left, pages * limits.page_seconds))
