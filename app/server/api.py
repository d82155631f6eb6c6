"""The JSON API behind the web page. Starlette runs each of these plain functions in a thread."""

import shlex
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, cast
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from pincite.chunking import Chunk
from pincite.chunking.segments import sections
from pincite.indexing import IndexedFile
from pincite.indexing.search.ranking import Mode
from pincite.loader.citation import Citation
from pincite.loader.export.highlight import highlight_pdf, highlight_png
from pincite.loader.model.elements import Element, Heading
from pincite.loader.model.errors import LoadError, PasswordError
from pincite.loader.model.geometry import location_values
from pincite.loader.model.paging import page_parts
from pincite.loader.pdf.source import printable
from pincite.server.errors import ApiError
from pincite.server.file_cache import CachedPdf, FileCache, file_id
from pincite.server.filters import permitted, requested_where

MOST_HITS = 100
LONGEST_QUERY = 2000
WIDEST_PICTURE = 4000
_SNIPPET_CHARACTERS = 220

Json = dict[str, Any]


def list_files(request: Request) -> Response:
    return JSONResponse(
        {
            "files": [
                _file_json(request, file)
                for file in _file_cache(request).files(where=requested_where(request))
            ]
        }
    )


def search(request: Request) -> Response:
    cache, given = _file_cache(request), request.query_params
    query = given.get("q", "")
    if len(query) > LONGEST_QUERY:
        raise ApiError(400, "invalid", f"q must have at most {LONGEST_QUERY} characters")
    paths = [cache.file(id).path for id in given.getlist("file")]
    k, mode = _int_parameter(request, "k", 10, MOST_HITS), cast(Mode, given.get("mode", "hybrid"))
    try:
        hits = cache.index.search(query, k, mode=mode, where=requested_where(request), files=paths or None)
    except ValueError as error:
        raise ApiError(400, "invalid", str(error)) from error
    found = []
    for hit, values in zip(hits, _chunks_json(request, [hit.chunk for hit in hits]), strict=True):
        snippet = [{"text": text, "match": is_match} for text, is_match in hit.snippet(_SNIPPET_CHARACTERS)]
        found.append(hit.to_dict() | values | {"snippet": snippet})
    return JSONResponse({"hits": found})


def cite(request: Request) -> Response:
    if (citation := _requested_citation(request)) is None:
        return JSONResponse({"citation": None})
    file = _file_cache(request).file(file_id(citation.source))
    values = citation.to_dict() | {"source": printable(citation.source), "file": _file_json(request, file)}
    stale: Json = {} if (file.status, file.digest) == ("current", citation.digest) else {"locations": []}
    return JSONResponse({"citation": values | stale})


def cite_png(request: Request) -> Response:
    if (citation := _requested_citation(request)) is None:
        raise ApiError(404, "unknown", "nothing supports this quote")
    cache = _file_cache(request)
    request.state.file = file = cache.file(file_id(citation.source))
    pdf, crop = cache.open(file, citation.digest), request.query_params.get("crop") == "true"
    picture = highlight_png(pdf.data, citation.locations, crop=crop, password=pdf.password)
    return Response(picture, media_type="image/png")


def get_chunk(request: Request) -> Response:
    return JSONResponse(_chunks_json(request, [_requested_chunk(request)])[0])


def chunk_png(request: Request) -> Response:
    chunk, pdf = _requested_chunk_and_pdf(request)
    crop = request.query_params.get("crop") == "true"
    picture = highlight_png(pdf.data, chunk.locations, crop=crop, password=pdf.password)
    return Response(picture, media_type="image/png")


def chunk_pdf(request: Request) -> Response:
    chunk, pdf = _requested_chunk_and_pdf(request)
    name = quote(f"{Path(printable(chunk.source)).stem}-highlighted.pdf")
    return Response(
        highlight_pdf(pdf.data, chunk.locations, password=pdf.password),
        headers={"Content-Disposition": f"attachment; filename*=UTF-8''{name}"},
        media_type="application/pdf",
    )


def get_file(request: Request) -> Response:
    file, pdf = _requested_file_and_pdf(request)
    chunks = _file_cache(request).chunks(file)
    labels = {page: label for one in chunks for page, label in zip(one.pages, one.page_labels, strict=True)}
    return JSONResponse(_file_json(request, file) | {"sheets": pdf.page_sizes(labels)})


def page_png(request: Request) -> Response:
    file, pdf = _requested_file_and_pdf(request)
    width = _int_parameter(request, "width", 1200, WIDEST_PICTURE)
    return Response(pdf.page_png(_requested_page(request, file), width), media_type="image/png")


def get_page(request: Request) -> Response:
    cache = _file_cache(request)
    file, pdf = _requested_file_and_pdf(request)
    number = _requested_page(request, file)
    chunks = enumerate(cache.chunks(file), 1)
    document = pdf.document(number, cache.index.settings.reading)
    chunked = {one.element.id for section in sections(document) for one in section.segments}
    parts = [(one, part) for one in document.elements for part in page_parts(one) if part.page == number]
    elements = [
        {"order": order, "in_chunks": whole.id in chunked} | _element_json(whole, part)
        for order, (whole, part) in enumerate(parts, 1)
    ]
    report = next(page for page in document.report.pages if page.page == number)
    return JSONResponse(
        {
            "page": number,
            "is_alone": len(document.pages) < document.page_count,
            "report": report.to_dict(hidden_text=request.query_params.get("hidden_text") == "true"),
            "elements": elements,
            "chunks": [_chunk_json(one) | {"order": order} for order, one in chunks if number in one.pages],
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
    about = {"file": _file_json(request, failure.file)} if failure.file else {}
    return JSONResponse({"error": printable(str(failure)), "code": failure.code} | about, failure.status)


ROUTES = [
    Route("/search", search),
    Route("/cite", cite),
    Route("/cite.png", cite_png),
    Route("/chunks/{id}.png", chunk_png),
    Route("/chunks/{id}.pdf", chunk_pdf),
    Route("/chunks/{id}", get_chunk),
    Route("/files", list_files),
    Route("/files/{id}", get_file),
    Route("/files/{id}/pages/{page:int}.png", page_png),
    Route("/files/{id}/pages/{page:int}", get_page),
]


def _file_cache(request: Request) -> FileCache:
    return cast(FileCache, request.app.state.file_cache)


def _int_parameter(request: Request, name: str, default: int, most: int) -> int:
    text = request.query_params.get(name, str(default))
    if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= most):
        raise ApiError(400, "invalid", f"{name} must be a whole number from 1 to {most}")
    return int(text)


def _requested_page(request: Request, file: IndexedFile) -> int:
    number: int = request.path_params["page"]
    if not 1 <= number <= file.pages:
        raise ApiError(404, "unknown", f"{file.path}: has no page {number}")
    return number


def _requested_citation(request: Request) -> Citation | None:
    cache, given = _file_cache(request), request.query_params
    if not 0 < len(quoted := given.get("q", "")) <= LONGEST_QUERY:
        raise ApiError(400, "invalid", f"q must have from 1 to {LONGEST_QUERY} characters")
    paths = [cache.file(id).path for id in given.getlist("file")]
    chunks = [_chunk(request, id) for id in given.getlist("chunk")]
    return cache.index.cite(
        quoted,
        where=requested_where(request),
        among=chunks or None,
        files=paths or None,
        password=cache.password,
    )


def _requested_chunk(request: Request) -> Chunk:
    return _chunk(request, request.path_params["id"])


def _chunk(request: Request, id: str) -> Chunk:
    if chunk := _file_cache(request).index.get(id, where=requested_where(request)):
        return chunk
    raise ApiError(404, "unknown", "no indexed chunk has this id")


def _requested_chunk_and_pdf(request: Request) -> tuple[Chunk, CachedPdf]:
    chunk, cache = _requested_chunk(request), _file_cache(request)
    request.state.file = file = cache.file(file_id(chunk.source))
    return chunk, cache.open(file, chunk.digest)


def _requested_file_and_pdf(request: Request) -> tuple[IndexedFile, CachedPdf]:
    cache = _file_cache(request)
    request.state.file = file = permitted(request, cache.file(request.path_params["id"]))
    return file, cache.open(file, request.query_params.get("digest", ""))


def _file_json(request: Request, file: IndexedFile) -> Json:
    path, location = Path(printable(file.path)), printable(str(_file_cache(request).index.location))
    steps = [("remove", path), ("index", "FOLDER")] if file.status == "missing" else [("index", path)]
    where = ["--index", location] if location != ".pincite" else []
    return asdict(file) | {
        "id": file_id(file.path),
        "path": printable(file.path),
        "name": path.name,
        "reindex": " && ".join(shlex.join(["pincite", verb, str(what), *where]) for verb, what in steps),
    }


def _chunk_json(chunk: Chunk) -> Json:
    return chunk.to_dict() | {"source": printable(chunk.source)}


def _chunks_json(request: Request, chunks: Sequence[Chunk]) -> list[Json]:
    """Each chunk with its file. One whose file is not as it was indexed has no locations."""
    files = {file.path: file for file in _file_cache(request).files([chunk.source for chunk in chunks])}
    found = []
    for chunk in chunks:
        file = files.get(chunk.source) or IndexedFile(chunk.source, "missing")  # removed just now
        stale: Json = {} if (file.status, file.digest) == ("current", chunk.digest) else {"locations": []}
        found.append(_chunk_json(chunk) | stale | {"file": _file_json(request, file)})
    return found


def _element_json(whole: Element, part: Element) -> Json:
    return {
        "id": whole.id,
        "type": whole.type,
        "level": whole.level if isinstance(whole, Heading) else None,
        "text": part.text,
        "font": whole.font,
        "font_size": whole.font_size,
        "locations": location_values(part.locations),
    }
