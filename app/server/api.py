"""The JSON API behind the web page. Starlette runs each of these plain functions in a thread."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import cast
from urllib.parse import quote

from anyio import from_thread
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from pincite.chunking import Chunk
from pincite.indexing import Hit, IndexedFile
from pincite.indexing.search.ranking import Mode
from pincite.indexing.storage.records import embedded_percent
from pincite.loader.citation import Citation
from pincite.loader.export.highlight import highlight_pdf, highlight_png
from pincite.loader.model.errors import LoadError, PasswordError, PinciteError
from pincite.loader.model.geometry import Location, read_locations
from pincite.loader.pdf.source import printable
from pincite.server.advice import Advice
from pincite.server.errors import ApiError
from pincite.server.file_cache import CachedPdf, FileCache, file_id, is_locked
from pincite.server.filters import requested_where
from pincite.server.inspection import (
    Passage,
    headings,
    page_chunks,
    page_elements,
    passage_json,
    text_origin,
)
from pincite.server.rich_text import Json, citation_blocks, excerpt

MOST_HITS = 100
LONGEST_QUERY = 2000
LONGEST_QUOTE = 5000  # characters; in any script, these fit in a URL
WIDEST_PICTURE = 4000
_SNIPPET_CHARACTERS = 220


def list_files(request: Request) -> Response:
    state = request.app.state.sync_state()  # first, so that an empty one vouches for the files
    files = _file_cache(request).files(where=(where := requested_where(request)))
    advice, (_, port) = _advice(request), request.scope["server"]
    serve = advice.serve_command(port, request.app.state.origins)
    return JSONResponse(
        {
            "files": [_file_json(request, file) for file in files],
            "state": printable(state),
            "problems": [] if where else request.app.state.sync_problems(),  # they name any file
            "embedded_percent": embedded_percent(files),
            "is_embedding": request.app.state.is_embedding,
            "followed": list(map(printable, advice.followed)),
            "commands": {"index": advice.command("index", "FOLDER"), "serve": serve},
        }
    )


def search(request: Request) -> Response:
    cache, given = _file_cache(request), request.query_params
    query = given.get("q", "")
    if len(query) > LONGEST_QUERY:
        raise ApiError(400, "invalid", f"a question (q) must have at most {LONGEST_QUERY:,} characters")
    k, mode = _int_parameter(request, "k", 10, MOST_HITS), cast(Mode, given.get("mode", "hybrid"))
    try:
        hits = cache.index.search(query, k, mode=mode, **_filters(request))
    except ValueError as error:
        raise ApiError(400, "invalid", str(error)) from error
    except PinciteError:
        raise
    except Exception as error:  # the user's own embedder may raise anything
        raise ApiError(503, "unavailable", f"the search failed: {type(error).__name__}: {error}") from error
    chunks = _with_files(request, [hit.chunk for hit in hits])
    return JSONResponse({"hits": [_hit_json(cache, *pair) for pair in zip(hits, chunks, strict=True)]})


def cite(request: Request) -> Response:
    citation = _requested_citation(request)
    return JSONResponse({"citation": citation and _citation_json(request, citation)})


def evidence(request: Request) -> Response:
    cache, k = _file_cache(request), _int_parameter(request, "k", 3, MOST_HITS)
    claim, scope = _requested_quote(request)
    found = [
        {"citation": _citation_json(request, one.citation, claim), "differences": one.differences}
        for one in cache.index.evidence(claim, k, password=cache.password, **scope)
    ]
    return JSONResponse({"evidence": found})


def cite_png(request: Request) -> Response:
    if (citation := _requested_citation(request)) is None:
        raise ApiError(404, "unknown", "the quote is not printed in these words")
    return _highlighted_png(request, citation)


def get_chunk(request: Request) -> Response:
    return JSONResponse(_with_files(request, [_requested_chunk(request)])[0])


def chunk_png(request: Request) -> Response:
    return _highlighted_png(request, _requested_chunk(request))


def chunk_pdf(request: Request) -> Response:
    chunk = _requested_chunk(request)
    return _marked_copy(_pdf_of(request, chunk), [chunk.locations])


def file_pdf(request: Request) -> Response:
    _, pdf = _requested_file_and_pdf(request)
    try:
        return _marked_copy(
            pdf, [read_locations(json.loads(one)) for one in request.query_params.getlist("mark")]
        )
    except (ValueError, TypeError, LookupError, RecursionError):
        raise ApiError(400, "invalid", "mark must be a hit's locations, as JSON") from None


def get_file(request: Request) -> Response:
    cache, (file, pdf) = _file_cache(request), _requested_file_and_pdf(request)
    chunks = cache.chunks(file)
    labels = {page: label for one in chunks for page, label in zip(one.pages, one.page_labels, strict=True)}
    doubts = pdf.document(cache.index).report.doubts if any(one.unsure for one in chunks) else {}
    return JSONResponse(_file_json(request, file) | {"sheets": pdf.page_sizes(labels), "unsure": doubts})


def get_outline(request: Request) -> Response:
    _, pdf = _requested_file_and_pdf(request)
    return JSONResponse({"headings": headings(pdf.document(_file_cache(request).index))})


def unlock(request: Request) -> Response:
    """The password is the request's body, since a URL may be logged."""
    password = from_thread.run(request.body).decode(errors="replace")
    file = _requested_file(request)
    _file_cache(request).unlock(file, password)
    if is_locked(file):
        request.app.state.sync_file(file.path, password=password)
    return JSONResponse(_file_json(request, _requested_file(request)))


def page_png(request: Request) -> Response:
    file, pdf = _requested_file_and_pdf(request)
    width = _int_parameter(request, "width", 1200, WIDEST_PICTURE)
    return Response(pdf.page_png(_requested_page(request, file), width), media_type="image/png")


def get_page(request: Request) -> Response:
    cache = _file_cache(request)
    file, pdf = _requested_file_and_pdf(request)
    number = _requested_page(request, file)
    document = pdf.document(cache.index)
    report = next(page for page in document.report.pages if page.page == number)
    shows_hidden = request.query_params.get("hidden_text") == "true"
    origin, max_tokens, endings = text_origin(report, pdf), None, {}
    with suppress(PinciteError):  # the index's tokenizer may not be on this machine
        chunker = cache.index.settings.chunker()
        max_tokens = chunker.max_tokens
        # No index stores why a chunk ends, so the document is cut again.
        endings = {chunk.embed_text: chunk.ending for chunk in chunker.chunks(document, file.title)}
    return JSONResponse(
        {
            "page": number,
            "report": pdf.read_again(number).to_dict(hidden_text=True) if shows_hidden else report.to_dict(),
            "text_from": origin,
            "advice": _advice(request).for_page(file, report, origin, pdf.reading),
            "max_tokens": max_tokens,
            "elements": page_elements(document, number),
            "chunks": page_chunks(cache.chunks(file), endings, number),
        }
    )


def error_response(request: Request, error: Exception) -> Response:
    """The JSON response for any `PinciteError`: its message, a code, and the file at fault."""
    if isinstance(error, ApiError):
        failure = error
    elif isinstance(error, LoadError):
        file = getattr(request.state, "file", None)
        code = "locked" if isinstance(error, PasswordError) else "unreadable"
        failure = ApiError(409, code, f"{file.path if file else error.source}: {error.cause}", file)
    else:
        failure = ApiError(503, "unavailable", str(error))
    about: Json = {"file": _file_json(request, failure.file)} if failure.file else {}
    if failure.file and failure.code in ("changed", "missing", "failed"):
        about["advice"] = _advice(request).for_file(failure.file)
    elif failure.code == "deleted":
        about["advice"] = _advice(request).for_deleted_index()
    return JSONResponse({"error": printable(str(failure)), "code": failure.code} | about, failure.status)


ROUTES = [
    Route("/search", search),
    Route("/cite", cite),
    Route("/cite.png", cite_png),
    Route("/evidence", evidence),
    Route("/chunks/{id}.png", chunk_png),
    Route("/chunks/{id}.pdf", chunk_pdf),
    Route("/chunks/{id}", get_chunk),
    Route("/files", list_files),
    Route("/files/{id}.pdf", file_pdf),
    Route("/files/{id}", get_file),
    Route("/files/{id}/outline", get_outline),
    Route("/files/{id}/password", unlock, methods=["POST"]),
    Route("/files/{id}/pages/{page:int}.png", page_png),
    Route("/files/{id}/pages/{page:int}", get_page),
]


def _marked_copy(pdf: CachedPdf, layers: Sequence[Sequence[Location]]) -> Response:
    """Where layers of highlights overlap, the colour is stronger."""
    data = pdf.data
    for locations in layers:
        data = highlight_pdf(data, locations, password=pdf.password)
    name = quote(f"{Path(printable(pdf.path)).stem}-highlighted.pdf")
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
    return Response(data, headers=headers, media_type="application/pdf")


def _file_cache(request: Request) -> FileCache:
    return cast(FileCache, request.app.state.file_cache)


def _advice(request: Request) -> Advice:
    return cast(Advice, request.app.state.advice)


def _int_parameter(request: Request, name: str, default: int, most: int) -> int:
    text = request.query_params.get(name, str(default))
    if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= most):
        raise ApiError(400, "invalid", f"{name} must be a whole number from 1 to {most}")
    return int(text)


def _filters(request: Request) -> Json:
    """The `where` and `files` of a search."""
    paths = [_file_cache(request).file(id).path for id in request.query_params.getlist("file")]
    return {"where": requested_where(request), "files": paths or None}


def _requested_page(request: Request, file: IndexedFile) -> int:
    number: int = request.path_params["page"]
    if not 1 <= number <= file.pages:
        raise ApiError(404, "unknown", f"{file.path}: has no page {number}")
    return number


def _requested_quote(request: Request) -> tuple[str, Json]:
    """The quote or claim, and the options that say where to look for it."""
    given = request.query_params
    if not 0 < len(quoted := given.get("q", "")) <= LONGEST_QUOTE:
        raise ApiError(400, "invalid", f"a quote (q) must have from 1 to {LONGEST_QUOTE:,} characters")
    chunks = [_chunk(request, id) for id in given.getlist("chunk")]
    return quoted, _filters(request) | {"among": chunks or None}


def _requested_citation(request: Request) -> Citation | None:
    cache, (quoted, scope) = _file_cache(request), _requested_quote(request)
    return cache.index.cite(quoted, password=cache.password, **scope)


def _requested_chunk(request: Request) -> Chunk:
    return _chunk(request, request.path_params["id"])


def _chunk(request: Request, id: str) -> Chunk:
    if chunk := _file_cache(request).index.get(id, where=requested_where(request)):
        return chunk
    raise ApiError(404, "unknown", "no indexed chunk has this id")


def _pdf_of(request: Request, passage: Passage) -> CachedPdf:
    cache = _file_cache(request)
    request.state.file = file = cache.file(file_id(passage.source))
    return cache.open(file, passage.digest)


def _highlighted_png(request: Request, passage: Passage) -> Response:
    pdf, crop = _pdf_of(request, passage), request.query_params.get("crop") == "true"
    picture = highlight_png(pdf.data, passage.locations, crop=crop, password=pdf.password)
    return Response(picture, media_type="image/png")


def _requested_file(request: Request) -> IndexedFile:
    request.state.file = file = _file_cache(request).file(request.path_params["id"], requested_where(request))
    return file


def _requested_file_and_pdf(request: Request) -> tuple[IndexedFile, CachedPdf]:
    file = _requested_file(request)
    return file, _file_cache(request).open(file, request.query_params.get("digest", ""))


def _file_json(request: Request, file: IndexedFile) -> Json:
    verb = "remove" if file.status == "missing" else "index"
    return asdict(file) | {
        "id": file_id(file.path),
        "path": printable(file.path),
        "name": Path(printable(file.path)).name,
        "is_locked": is_locked(file),
        "reindex": "" if file.is_added else _advice(request).command(verb, file.path),
    }


def _citation_json(request: Request, citation: Citation, claim: str = "") -> Json:
    blocks = citation_blocks(citation, claim, _file_cache(request).table_rows)
    return _with_files(request, [citation])[0] | {"blocks": blocks}


def _hit_json(cache: FileCache, hit: Hit, chunk: Json) -> Json:
    values = hit.to_dict() | chunk
    if password := cache.password_of(hit.chunk.source):  # its words can be measured only with that
        values["pinpoint"] = hit.marked(password=password).to_dict()
    values["pinpoint"]["source"] = chunk["source"]
    if not chunk["locations"]:
        values["pinpoint"]["locations"] = []
    return values | {
        "snippet": [{"text": text, "match": match} for text, match in hit.snippet(_SNIPPET_CHARACTERS)],
        "blocks": excerpt(
            hit.chunk, hit.answer.spans if hit.answer else [(0, 0)], hit.query, cache.table_rows
        ),
    }


def _with_files(request: Request, passages: Sequence[Passage]) -> list[Json]:
    """Each passage with its file. One whose file is not as it was indexed has no locations."""
    files = {file.path: file for file in _file_cache(request).files([one.source for one in passages])}
    found = []
    for passage in passages:
        file = files.get(passage.source) or IndexedFile(passage.source, "missing")  # removed just now
        found.append(values := passage_json(passage) | {"file": _file_json(request, file)})
        if (file.status, file.digest) != ("current", passage.digest):
            values["locations"] = []
    return found
