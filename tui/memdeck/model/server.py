"""Asks any server that speaks OpenAI's chat completions."""

import ipaddress
import os
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies

import httpx2
import openai

from memdeck.agents.asking import Request
from memdeck.base import limits, programs
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import _
from memdeck.base.jobs import StoppedError
from memdeck.model.answers import quoted
from memdeck.model.completions import ServerError, answer_in, error_in
from memdeck.store.settings import ModelSettings
from memdeck.text.secrets import MASK
from memdeck.text.tokens import estimate

# How servers say that they cannot hold a model to a schema. Ollama and llama.cpp use 500.
_SCHEMA_REFUSALS = (400, 422, 500, 501)


def ask(model: ModelSettings, request: Request) -> str:
    """Return the model's answer. The time limit covers the library's retries too."""
    key = _key(model)
    try:
        is_local = is_on_this_machine(model.url)
    except ValueError as error:
        raise MemdeckError(
            _("The model's `url` is not valid: {cause}", cause=quoted(str(error)))
        ) from None
    answer: Future[str] = Future()
    abandoned = threading.Event()

    def call() -> None:
        try:
            with _connect(model, key, abandoned, use_proxy=not is_local) as client:
                text = _complete(client, model.name, request)
            answer.set_result(text)
        except MemdeckError as error:
            answer.set_exception(error)
        except Exception as error:  # Proxies, certificates and addresses each raise their own.
            answer.set_exception(_explained(error, model, key))

    # The library cannot be interrupted, so it runs in a thread that can be left behind.
    threading.Thread(target=call, daemon=True).start()
    try:
        programs.wait_until(answer.done, model.name, model.timeout)
    finally:
        abandoned.set()
    return answer.result()


def _key(model: ModelSettings) -> str:
    """Return the key from the variable that the settings name, or a placeholder."""
    if not model.key_variable:
        return "none"  # Without a key, the library would send OPENAI_API_KEY.
    key = os.environ.get(model.key_variable, "").strip()
    if not key:
        raise MemdeckError(_("The variable {name} is not set.", name=model.key_variable))
    if not (key.isascii() and key.isprintable()):
        raise MemdeckError(
            _("The variable {name} holds characters that no key has.", name=model.key_variable)
        )
    return key


class _Client(openai.OpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """Leave out the headers from `OPENAI_*` variables, which are meant for another server."""
        return {
            "Accept": "application/json",
            "Content-Type": "application/json",
            "User-Agent": self.user_agent,
            "Authorization": f"Bearer {self.api_key}",
        }


class _LimitedStream(httpx2.SyncByteStream):
    """Limits the bodies that the library reads by itself, which are those of errors."""

    def __init__(self, stream: httpx2.SyncByteStream) -> None:
        self._stream = stream

    def __iter__(self) -> Iterator[bytes]:
        return _within_limit(self._stream)

    def close(self) -> None:
        self._stream.close()


def _within_limit(chunks: Iterable[bytes]) -> Iterator[bytes]:
    size = 0
    for chunk in chunks:
        size += len(chunk)
        if size > limits.ANSWER_BYTES:
            raise programs.answer_too_large()
        yield chunk


def _connect(
    model: ModelSettings, key: str, abandoned: threading.Event, *, use_proxy: bool
) -> openai.OpenAI:
    """Return a client that limits each answer's size, and stops once `abandoned` is set."""

    def refuse_if_abandoned(_request: httpx2.Request) -> None:
        # Otherwise a retry would go on sending after the person has stopped it.
        if abandoned.is_set():
            raise StoppedError

    def limit_body(response: httpx2.Response) -> None:
        if isinstance(response.stream, httpx2.SyncByteStream):
            response.stream = _LimitedStream(response.stream)

    # A request goes only where the settings say: it follows no redirect, and one for a model on
    # this machine reaches no proxy.
    http_client = openai.DefaultHttpxClient(
        follow_redirects=False,
        trust_env=use_proxy,
        event_hooks={"request": [refuse_if_abandoned], "response": [limit_body]},
    )
    return _Client(base_url=model.url, api_key=key, timeout=model.timeout, http_client=http_client)


def is_on_this_machine(url: str) -> bool:
    """Tell whether a URL names this machine. It raises `ValueError` if it is malformed."""
    host = (urlsplit(url).hostname or "").removesuffix(".")
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    # Servers print 0.0.0.0 as their address when they start, and people copy it.
    return address.is_loopback or address.is_unspecified


def _complete(client: openai.OpenAI, name: str, request: Request) -> str:
    """Ask with the schema, and again without it if that is refused or gives an empty answer."""

    def send(**options: Any) -> str:
        with client.chat.completions.with_streaming_response.create(
            model=name,
            messages=[
                {"role": "system", "content": request.instructions},
                {"role": "user", "content": request.material},
            ],
            **options,
        ) as response:
            body = b"".join(_within_limit(response.iter_bytes()))
        return answer_in(body.decode("utf-8-sig", errors="replace"), estimate(request.text))

    schema = {"name": "answer", "strict": True, "schema": request.schema}
    try:
        if answer := send(response_format={"type": "json_schema", "json_schema": schema}):
            return answer
    except openai.APIStatusError as error:
        if error.status_code not in _SCHEMA_REFUSALS:
            raise
    if answer := send():
        return answer
    raise MemdeckError(_("The model gave no answer, or only its reasoning."))


def _explained(error: Exception, model: ModelSettings, key: str) -> MemdeckError:
    """Return an error that names the cause of a failure, and never shows the key."""
    if isinstance(error, openai.APITimeoutError | httpx2.TimeoutException):
        return programs.timed_out(model.name, model.timeout)
    if isinstance(error, openai.APIStatusError):
        detail = error_in(error.response.text) or error.response.reason_phrase
        cause = f"HTTP {error.status_code}, {detail}"
    else:
        cause = str(error.__cause__ or error)
    cause = quoted(cause.replace(key, MASK) if model.key_variable else cause)
    has_answered = isinstance(error, openai.APIStatusError | ServerError)
    has_proxy = not getproxies().keys().isdisjoint(("http", "https", "all"))
    if not has_answered and has_proxy and not is_on_this_machine(model.url):
        return MemdeckError(
            _(
                "The model's server or your proxy failed (see HTTPS_PROXY, HTTP_PROXY, ALL_PROXY "
                "and NO_PROXY): {cause}",
                cause=cause,
            )
        )
    return MemdeckError(_("The model's server failed: {cause}", cause=cause))
