"""Offers the agent tools through the official MCP SDK."""

from collections.abc import Callable
from functools import wraps
from importlib.metadata import version
from typing import Any

from mcp.server.mcpserver import Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from pincite.agents.tools import INSTRUCTIONS, Tools
from pincite.loader.model.errors import PinciteError


def create_server(tools: Tools) -> MCPServer:
    """A server whose `run()` speaks over standard input and output."""
    server = MCPServer("pincite", instructions=INSTRUCTIONS, version=version("pincite"), log_level="WARNING")
    hints = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    for tool, description in tools.described():
        # Structured output would send each answer twice.
        server.add_tool(_for_mcp(tool), description=description, annotations=hints, structured_output=False)
    return server


def _for_mcp(tool: Callable[..., str | bytes]) -> Callable[..., str | Image]:
    @wraps(tool)
    def call(**arguments: Any) -> str | Image:
        try:
            result = tool(**arguments)
        except (PinciteError, ValueError) as error:  # the SDK withholds the message of any other error
            raise ToolError(str(error)) from error
        return Image(data=result, format="png") if isinstance(result, bytes) else result

    return call
