"""The agent tools for LangChain."""

import base64
from collections.abc import Callable
from functools import wraps
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool, ToolException

from pincite.agents.tools import Tools
from pincite.indexing import Index
from pincite.indexing.search.where import Where
from pincite.loader.model.errors import PinciteError
from pincite.loader.pdf.source import Paths


def langchain_tools(
    index: Index, *, files: Paths | None = None, where: Where | None = None, password: str | None = None
) -> list[BaseTool]:
    """The tools of `pincite mcp`, over the files that `files` and `where` select.

    The model cannot reach any other file. A mistake in its input is told to it, and raises nothing.
    """
    return [
        StructuredTool.from_function(_for_langchain(tool), description=description, handle_tool_error=True)
        for tool, description in Tools(index, files=files, where=where, password=password).described()
    ]


def _for_langchain(tool: Callable[..., str | bytes]) -> Callable[..., str | list[dict[str, str]]]:
    @wraps(tool)
    def call(**arguments: Any) -> str | list[dict[str, str]]:
        try:
            result = tool(**arguments)
        except (PinciteError, ValueError) as error:
            raise ToolException(str(error)) from error
        if isinstance(result, str):
            return result
        return [{"type": "image", "base64": base64.b64encode(result).decode(), "mime_type": "image/png"}]

    return call
