"""The web page and JSON API of `pincite serve`."""

from pincite.server.application import create_app, sign_in_link
from pincite.server.tokens import index_token

__all__ = ["create_app", "index_token", "sign_in_link"]
