"""The agent tools for LangChain."""

from typing import Any

from langchain_core.tools import BaseTool, StructuredTool, ToolException

from pincite.agents.calls import Picture, Tool, ToolInputError
from pincite.agents.tools import Tools
from pincite.indexing import Index
from pincite.indexing.search.where import Where
from pincite.loader.pdf.source import Paths


def langchain_tools(
    index: Index, *, files: Paths | None = None, where: Where | None = None, password: str | None = None
) -> list[BaseTool]:
    """The tools of `pincite mcp`, over the files that `files` and `where` select.

    The model cannot reach any other file. A mistake in its input is told to it, and raises nothing.
    """
    return list(
        map(_for_langchain, Tools(index, files=files, where=where, password=password).offered.values())
    )


def _for_langchain(tool: Tool) -> BaseTool:
    def call(**arguments: Any) -> str | list[dict[str, str]]:
        try:
            answer = tool.call(arguments)
        except ToolInputError as error:
            raise ToolException(str(error)) from error
        if isinstance(answer, Picture):
            picture = {"type": "image", "base64": answer.base64, "mime_type": answer.mime_type}
            return [picture, {"type": "text", "text": answer.label}]
        return answer

    return StructuredTool(
        name=tool.name,
        description=tool.description,
        args_schema=tool.schema,
        func=call,
        handle_tool_error=True,
    )
