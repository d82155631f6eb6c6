"""MCP over HTTP."""

from starlette.types import Receive, Scope, Send

from pincite.agents.tools import Tools


class McpEndpoint:
    """Each request gets a server of its own, so none keeps a session or needs the application's lifespan."""

    def __init__(self, tools: Tools) -> None:
        self._tools = tools

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        from pincite.mcp import Server  # the SDK takes a second to import

        server = Server(self._tools)
        app = server.streamable_http_app(stateless_http=True, json_response=True)
        async with server.session_manager.run():
            await app(scope, receive, send)
