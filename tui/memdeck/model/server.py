"""Any server that speaks OpenAI's chat completions."""

import os
import threading
import time
from concurrent.futures import Future, wait
from typing import Any
from urllib.parse import urlsplit

import openai

from memdeck.agents.asking import Request
from memdeck.agents.settings import value_at
from memdeck.base import jobs
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.base.programs import timed_out
from memdeck.model.answers import quoted
from memdeck.store.settings import ModelSettings
from memdeck.text.secrets import MASK

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_POLL_SECONDS = 0.05


def ask(model: ModelSettings, request: Request) -> str:
    key = os.environ.get(model.key_variable, "").strip() if model.key_variable else "none"
    if not key:
        raise MemdeckError(_("The variable {name} is not set.", name=model.key_variable))
    answer: Future[str] = Future()

    def call() -> None:
        try:
            answer.set_result(_complete(model, request, key))
        except Exception as error:
            answer.set_exception(error)

    # The library cannot be interrupted, so the wait is what gets stopped.
    threading.Thread(target=call, daemon=True).start()
    deadline = time.monotonic() + model.timeout
    while not wait([answer], _POLL_SECONDS).done:
        jobs.check()
        if time.monotonic() > deadline:
            raise timed_out(model.name, model.timeout)
    try:
        return answer.result()
    except openai.APITimeoutError:
        raise timed_out(model.name, model.timeout) from None
    except openai.APIStatusError as error:
        detail = value_at(error.body, "message") or error.response.reason_phrase
        cause = f"HTTP {error.status_code}, {detail}"
    except (openai.OpenAIError, ValueError, RecursionError) as error:
        cause = str(error.__cause__ or error)
    cause = quoted(cause.replace(key, MASK) if model.key_variable else cause)
    raise MemdeckError(_("The model's server failed: {cause}", cause=cause))


def _complete(model: ModelSettings, request: Request, key: str) -> str:
    # A chat for a model on this machine must reach no proxy, and none may follow a redirect.
    is_remote = urlsplit(model.url).hostname not in _LOOPBACK
    transport = openai.DefaultHttpxClient(follow_redirects=False, trust_env=is_remote)
    # The library would add these from the environment, whichever server it talks to.
    unwanted = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.omit)
    # A retry would go on sending after the person has stopped it.
    options: dict[str, Any] = {
        "timeout": model.timeout,
        "max_retries": 0,
        "default_headers": unwanted,
    }
    messages = [
        {"role": "system", "content": request.instructions},
        {"role": "user", "content": request.material},
    ]
    shape = {"name": "answer", "strict": True, "schema": request.schema}
    asked: dict[str, Any] = {"model": model.name, "messages": messages}
    held: dict[str, Any] = {"response_format": {"type": "json_schema", "json_schema": shape}}
    with openai.OpenAI(base_url=model.url, api_key=key, http_client=transport, **options) as client:
        create = client.chat.completions.with_raw_response.create
        try:
            response = create(**asked, **held)
        except (openai.BadRequestError, openai.UnprocessableEntityError):
            response = create(**asked)  # Not every server can hold a model to a schema.
        match response.http_response.json():
            case {"choices": [{"message": {"refusal": str(words)}}, *_]} if words:
                raise MemdeckError(_("The model refused: {cause}", cause=quoted(words)))
            case {"choices": [{"finish_reason": "length"}, *_]}:
                raise MemdeckError(_("The model's answer was cut off. Lower `request_tokens`."))
            case {"choices": [{"message": {"content": str(text)}}, *_]}:
                return text
        return str(response.http_response.text)
