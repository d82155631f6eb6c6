"""A tool as any client gets it: a description, a schema, and a call that checks its arguments."""

from collections.abc import Callable
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from pincite.loader.model.errors import PinciteError
from pincite.loader.model.json_values import Json


class Picture(NamedTuple):
    """`label` says which page of which file it shows."""

    label: str
    base64: str
    mime_type: str


Answer = str | Picture


class ToolInputError(PinciteError):
    """A tool was asked for something that is not there. The message says what to ask for instead."""


class Tool:
    """Both the MCP SDK and LangChain would drop an unknown argument, and answer another question."""

    def __init__(self, function: Callable[..., Answer]) -> None:
        self.name = function.__name__
        self.description = " ".join(str(function.__doc__).split())
        self._adapter = TypeAdapter[Answer](function)  # type: ignore[arg-type]  # it takes functions too
        self.schema = self._adapter.json_schema()
        for argument in self.schema["properties"].values():
            del argument["title"]  # it only repeats the name

    def call(self, arguments: Json) -> Answer:
        """Raises `ToolInputError` for whatever the model can mend."""
        try:
            return self._adapter.validate_python(arguments)
        except ValidationError as error:
            causes = {one["loc"][0]: one["msg"] for one in error.errors()}
            wrong = "; ".join(f"`{name}`: {cause}" for name, cause in causes.items())
            raise ToolInputError(
                f"{wrong}. `{self.name}` takes {', '.join(self.schema['properties'])}"
            ) from None
        except (PinciteError, ValueError) as error:
            raise ToolInputError(str(error)) from error
