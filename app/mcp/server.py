"""Offers the agent tools through the official MCP SDK."""

import asyncio
from importlib.metadata import version

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, ImageContent, TextContent, Tool, ToolAnnotations

from pincite.agents.calls import Picture, ToolInputError
from pincite.agents.tools import INSTRUCTIONS, Tools
from pincite.loader.model.json_values import Json

_HINTS = ToolAnnotations(read_only_hint=True, open_world_hint=False)


class Server(MCPServer):
    """Its `run()` speaks over standard input and output."""

    def __init__(self, tools: Tools) -> None:
        super().__init__(
            "pincite", instructions=INSTRUCTIONS, version=version("pincite"), log_level="WARNING"
        )
        self._offered = tools.offered

    async def list_tools(self) -> list[Tool]:
        return [
            Tool(name=tool.name, description=tool.description, input_schema=tool.schema, annotations=_HINTS)
            for tool in self._offered.values()
        ]

    async def call_tool(self, name: str, arguments: Json, context: object = None) -> CallToolResult:
        if name not in self._offered:
            raise ToolError(f"there is no tool `{name}`")
        try:
            answer = await asyncio.to_thread(self._offered[name].call, arguments)
        except ToolInputError as error:  # the SDK logs any other error as a crash
            raise ToolError(str(error)) from error
        if isinstance(answer, Picture):
            picture = ImageContent(data=answer.base64, mime_type=answer.mime_type)
            return CallToolResult(content=[picture, TextContent(text=answer.label)])
        return CallToolResult(content=[TextContent(text=answer)])
