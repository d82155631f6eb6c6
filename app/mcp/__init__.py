"""A Model Context Protocol server for an index."""

from pincite.mcp.server import Server

__all__ = ["Server"]
