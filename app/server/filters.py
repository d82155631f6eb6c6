"""The `where` parameter, which every route that reads the index obeys."""

import json

from starlette.requests import Request

from pincite.indexing.search.where import Where, predicate
from pincite.server.errors import ApiError


def requested_where(request: Request) -> Where | None:
    """Each `where` is a filter in JSON, and all must hold."""
    try:
        filters = [json.loads(text) for text in request.query_params.getlist("where")]
    except (ValueError, RecursionError):
        raise ApiError(400, "invalid", 'where must be JSON, such as {"year": 2023}') from None
    where = {"$and": filters} if filters else None
    try:
        predicate(where)
    except ValueError as error:
        raise ApiError(400, "invalid", str(error)) from error
    return where
