"""Reads the body of a chat completion, in the shapes that real servers give it."""

import json
from typing import Any

from memdeck.agents.settings import value_at
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.model.answers import quoted

# The second is OpenAI's and Azure's, and the third DeepSeek's when it is overloaded.
_FAILED_FINISHES = ("error", "content_filter", "insufficient_system_resource")
_USUAL_WINDOWS = [2**power for power in range(11, 18)]


class ServerError(Exception):
    """The server reported a failure. The message is its own, so it may hold a secret."""


class WindowFullError(MemdeckError):
    """The request and the answer did not both fit in what the server allows."""


def answer_in(body: str, tokens_sent: int) -> str:
    """Return the model's answer, which is empty if it only reasoned. Raise if it did not finish."""
    completion = _parsed(body)
    match completion:
        case {"choices": [dict(choice), *_]}:
            pass
        case _:
            # OpenRouter and LM Studio report some failures with the status 200.
            raise ServerError(error_in(body) or _("its answer is not a chat completion"))
    message, finish = choice.get("message"), choice.get("finish_reason")
    if refusal := value_at(message, "refusal"):
        raise MemdeckError(_("The model refused: {cause}", cause=quoted(str(refusal))))
    if choice.get("error") or finish in _FAILED_FINISHES:
        raise ServerError(_error_message(choice.get("error")) or finish)
    tokens_read = value_at(completion, "usage", "prompt_tokens")
    if _was_truncated(tokens_sent, tokens_read):
        raise WindowFullError(
            _(
                "The server read only {tokens} tokens of the request. Raise its context length.",
                tokens=f"{tokens_read:,}",
            )
        )
    if finish == "length":
        raise WindowFullError(
            _(
                "The model's answer was cut off. Raise the server's context length or output "
                "limit, or choose a model that reasons less."
            )
        )
    return _text_of(value_at(message, "content")).strip() or _answer_in_reasoning(message)


def error_in(body: str) -> str:
    """Return the server's own words for a failure. A web page, such as a proxy's, has none."""
    if body.lstrip().startswith("<"):
        return ""
    return _error_message(_parsed(body)) or body.strip()


def _error_message(error: object) -> str:
    match error:
        case str():
            return error
        case [first, *_]:
            return _error_message(first)
        case {"message": str(message), "metadata": {"raw": str(from_provider)}}:
            # OpenRouter's own message says only that the provider returned an error.
            return f"{message}: {from_provider}"
        case dict():
            # vLLM and others built on FastAPI use `detail`, whose items have a `msg`.
            for field in ("message", "error", "detail", "msg"):
                if words := _error_message(error.get(field)):
                    return words
    return ""


def _was_truncated(tokens_sent: int, tokens_read: object) -> bool:
    """Tell whether the server dropped part of the request, as Ollama does without an error.

    Tokenizers differ, so a low count alone proves nothing. It must also be a window's size.
    """
    if not isinstance(tokens_read, int) or tokens_read > 0.75 * tokens_sent:
        return False
    return any(abs(tokens_read - window) <= 4 for window in _USUAL_WINDOWS)


def _text_of(content: object) -> str:
    """Return a message's text. Mistral gives a list of parts, of which some are reasoning."""
    if isinstance(content, list):
        texts = [part.get("text") for part in content if value_at(part, "type") == "text"]
        return "".join(text for text in texts if isinstance(text, str))
    return content if isinstance(content, str) else ""


def _answer_in_reasoning(message: object) -> str:
    """Return the reasoning if it is nothing but a JSON object. JSON amid its prose is a draft.

    A schema can keep a model from ending its reasoning, and LM Studio then files the answer there.
    """
    for field in ("reasoning_content", "reasoning"):
        reasoning = _text_of(value_at(message, field))
        if isinstance(_parsed(reasoning), dict):
            return reasoning
    return ""


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
