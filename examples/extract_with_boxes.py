"""Fills a pydantic schema through LangChain's structured output, and boxes each field where it is printed.

python examples/extract_with_boxes.py [FILE.pdf [PROVIDER:MODEL]]

A chat model, such as openai:gpt-4o-mini, needs `langchain`, its provider's package and any key. Without one,
a stand-in answers for report.pdf, with one value made up to show the check at work.
"""

import datetime
import sys
from pathlib import Path

from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from pydantic import BaseModel, Field

import pincite


class Renewal(BaseModel):
    """The costliest piece of work in a report."""

    street: str = Field(title="Street")
    cost: float = Field(title="Cost")
    finished: datetime.date | None = Field(None, title="Completed")


class StandIn(GenericFakeChatModel):
    """Replays a tool call, as a chat model would make it."""

    def bind_tools(self, tools, **options):
        return self


def grounded(record, document):
    """Each field's value with its citation, or None if it is not printed. A field's title is its label."""
    fields = {}
    for name, value in record:
        label = type(record).model_fields[name].title or name
        places = [] if value is None else document.locate(value, near=label)
        fields[name] = value, places[0] if places else None
    return fields


if len(sys.argv) > 2:
    from langchain.chat_models import init_chat_model

    model = init_chat_model(sys.argv[2])
else:
    answer = {"street": "Viaduct Road", "cost": 1134000, "finished": "2026-02-03"}
    call = {"name": "Renewal", "args": answer, "id": "1"}
    model = StandIn(messages=iter([AIMessage("", tool_calls=[call])]))

document = pincite.load(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).with_name("report.pdf"))
record = model.with_structured_output(Renewal).invoke(document.to_markdown())
for name, (value, citation) in grounded(record, document).items():
    print(f"{name} = {value}:", f"{citation.text!r} at {citation.locations[0]}" if citation else "not found")
