"""Calls an OpenAI-compatible endpoint, such as Ollama's or vLLM's.

The address and the key are read from the environment for each call, and neither is kept or shown.
"""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from pincite.loader.model.errors import EndpointError
from pincite.loader.model.json_values import Json

T = TypeVar("T")

TIMEOUT_SECONDS = 120  # a local server may first have to load its model
RETRY_SECONDS = (1, 2, 4, 8)  # the pauses after a broken connection, or an answer that the server is busy
WITHOUT_PROXY = dict.fromkeys(["all://localhost", "all://127.0.0.1", "all://[::1]"])
_BUSY_STATUSES = (408, 429, 500, 502, 503, 504)
_LONGEST_CAUSE = 300


def post(path: str, body: Json, read: Callable[[Any], T]) -> T:
    """What `read` takes from the JSON answer to `body`, which has the `model`. `path` is as "embeddings".

    Every failure is an `EndpointError`, also an answer that lacks what `read` looks for.
    """
    import httpx

    url, key = os.environ.get("OPENAI_BASE_URL"), os.environ.get("OPENAI_API_KEY", "").strip()

    def failure(cause: str) -> EndpointError:
        shown = " ".join((cause.replace(key, "***") if key else cause).split())
        return EndpointError(f"{body['model']}: {shown[:_LONGEST_CAUSE]}")

    if not url:
        raise failure("set OPENAI_BASE_URL to the endpoint, such as http://localhost:11434/v1")
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    for pause in (0, *RETRY_SECONDS):
        time.sleep(pause)
        try:
            with httpx.Client(base_url=url, headers=headers, mounts=WITHOUT_PROXY) as client:
                response = client.post(path, json=body, timeout=TIMEOUT_SECONDS)
        except httpx.TimeoutException:
            raise failure(f"OPENAI_BASE_URL did not answer within {TIMEOUT_SECONDS} s") from None
        except (httpx.ReadError, httpx.WriteError, httpx.RemoteProtocolError):
            cause = "OPENAI_BASE_URL broke the connection off"
            continue
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:  # its text may quote the key
            raise failure(f"cannot reach OPENAI_BASE_URL ({type(error).__name__})") from None
        with suppress(ValueError, LookupError, TypeError):
            if response.is_success:
                return read(response.json())
        cause = f"OPENAI_BASE_URL gave no usable answer (HTTP {response.status_code}): {response.text}"
        if response.status_code not in _BUSY_STATUSES:
            break
    raise failure(cause)
