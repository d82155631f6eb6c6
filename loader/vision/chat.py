"""`transcribe` and `describe` by a model at an OpenAI-compatible endpoint."""

import base64

from pincite.loader.model.endpoint import post

_TRANSCRIBE = (
    "Transcribe all the text on this page as Markdown, in reading order, with its headings, lists and pipe "
    "tables. Copy words and numbers exactly, write [illegible] for what you cannot read, and add nothing."
)
_DESCRIBE = "Describe this figure in a few sentences, with the values and trends that it shows. Its caption: "


def transcribe_with(model: str, png: bytes) -> str:
    return _ask(model, _TRANSCRIBE, png)


def describe_with(model: str, png: bytes, caption: str) -> str:
    return _ask(model, _DESCRIBE + (caption or "none"), png)


def _ask(model: str, prompt: str, png: bytes) -> str:
    url = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    content = [{"type": "text", "text": prompt}, {"type": "image_url", "image_url": {"url": url}}]
    body = {"model": model, "messages": [{"role": "user", "content": content}]}
    answer: str = post("chat/completions", body, lambda json: json["choices"][0]["message"]["content"])
    return answer
