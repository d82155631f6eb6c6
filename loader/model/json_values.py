"""The type of what `to_dict` methods give, and of other JSON objects."""

from typing import Any

Json = dict[str, Any]
