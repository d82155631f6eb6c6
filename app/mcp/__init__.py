"""A Model Context Protocol server for an index."""

from pincite.mcp.server import create_server

__all__ = ["create_server"]
