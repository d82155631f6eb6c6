"""The web page and JSON API of `pincite serve`."""

from pincite.server.application import HOST, create_app

__all__ = ["HOST", "create_app"]
