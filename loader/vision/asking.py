"""Calls a load's `transcribe` and `describe`, in the caller's process, and puts in what they answer."""

import asyncio
import inspect
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, NamedTuple

from more_itertools import chunked

from pincite.loader.document import Document
from pincite.loader.export.highlight import boxes_png, open_unchanged
from pincite.loader.formats.conversion import digest_of
from pincite.loader.model.elements import PICTURE_DPI
from pincite.loader.model.geometry import Box, Location, size_of
from pincite.loader.model.options import Options
from pincite.loader.pdf.source import Source
from pincite.loader.text.cleaning import clean
from pincite.loader.vision.figures import whole_figures
from pincite.loader.vision.transcripts import put_transcript

FAILED = "the vision model failed"
_LOOP_LOCK = threading.Lock()
_CALLS_AT_ONCE = 4
_PICTURES_AT_ONCE = 16
_LONGEST_SIDE = 2000  # pixels; models refuse or shrink larger pictures


class _Question(NamedTuple):
    """A model is asked about the picture of a place, and is given the `texts` with it."""

    model: Callable[..., Any] | None
    place: Location
    texts: tuple[str, ...] = ()


def add_answers(document: Document, source: Source, options: Options, known: Mapping[str, str]) -> None:
    """`known` are the `answers` in the report of an earlier version of the file. They are not asked again."""
    boxes = {page.number: Box((0, 0, page.width, page.height)) for page in document.pages}
    pages = [p for p in document.report.pages if p.unread or p.unsure or options.ocr == "force"]
    questions = [_Question(options.transcribe, Location(p.page, boxes[p.page])) for p in pages]
    for page, answer in zip(pages, _answers(questions, document, source, options, known), strict=True):
        if answer.strip():
            put_transcript(document, page, boxes[page.page], answer)
    figures = whole_figures(document.elements)
    questions = [_Question(options.describe, Location(f.page, box), (f.caption,)) for f, box in figures]
    for (figure, _), answer in zip(
        figures, _answers(questions, document, source, options, known), strict=True
    ):
        figure.description = " ".join(answer.split())
    document.bind_elements()


def _answers(
    questions: list[_Question], document: Document, source: Source, options: Options, known: Mapping[str, str]
) -> list[str]:
    """An answer to each, which is blank if there is none. A picture that recurs is sent once."""
    answers, keys = document.report.answers, []
    # Models are slow and may load PDFs themselves, so they run while the file is closed.
    for batch in chunked(questions, _PICTURES_AT_ONCE):
        if not (known or batch[0].model):
            return [""] * len(questions)
        with open_unchanged(source, options.password, document.digest) as pdf:
            pictures = [boxes_png(pdf, [one.place], _dpi_of(one.place.bbox)) for one in batch]
        with ThreadPoolExecutor(_CALLS_AT_ONCE) as pool:
            calls = {}
            for (model, place, texts), picture in zip(batch, pictures, strict=True):
                keys.append(key := digest_of(picture + ascii(texts).encode()))
                if key in known:
                    answers[key] = known[key]
                elif model and key not in answers and key not in calls:
                    calls[key] = place.page, pool.submit(_call, model, picture, *texts)
        for key, (page, call) in calls.items():
            if error := call.exception():
                document.report.losses.append(
                    f"page {page}: {FAILED} ({clean(str(error)) or type(error).__name__})"
                )
            else:
                answers[key] = call.result()
    return [answers.get(key, "") for key in keys]


def _dpi_of(box: Box) -> float:
    return min(PICTURE_DPI, 72 * _LONGEST_SIDE / (max(size_of(box)) + 10))


def _call(model: Callable[..., Any], *arguments: object) -> str:
    answer = model(*arguments)
    if inspect.iscoroutine(answer):
        with _LOOP_LOCK:
            loop = _event_loop()
        answer = asyncio.run_coroutine_threadsafe(answer, loop).result()
    return "\n".join(map(clean, (answer or "").splitlines()))


@cache
def _event_loop() -> asyncio.AbstractEventLoop:
    """One for all calls, since an async client's connections belong to the loop that opened them."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop
