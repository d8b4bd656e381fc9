"""Servers answer, fail and run out of room in the shapes that real ones do."""

import contextvars
import gzip
import socketserver
import threading

import pytest

from fake_model import FakeServer, Reply
from memdeck import MemdeckError
from memdeck.agents.asking import Request
from memdeck.base import jobs, limits
from memdeck.model.routes import Route
from memdeck.model.server import is_on_this_machine
from memdeck.store.settings import ModelSettings

ANSWER, DRAFT = '{"all": ["final"]}', 'I could say {"all": []}'
SOON = (("Retry-After", "0.01"),)


def completion(content=ANSWER, finish="stop", tokens_read=500, **fields):
    choice = {"finish_reason": finish, "message": {"content": content, **fields}}
    return Reply({"choices": [choice], "usage": {"prompt_tokens": tokens_read}})


def ask(server, material="Some words", **settings):
    model = ModelSettings(**{"url": server.url, "name": "m", "timeout": 30} | settings)
    return Route(model).ask(Request("Answer.", material, {}), "all")


def failure(*replies, **settings):
    with FakeServer(*replies) as server, pytest.raises(MemdeckError) as raised:
        ask(server, **settings)
    return str(raised.value)


@pytest.fixture(autouse=True)
def no_proxy_of_this_machine(box, monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


@pytest.fixture
def remote(monkeypatch):
    """Our own servers count as being on another machine."""
    monkeypatch.setattr("memdeck.model.server.is_on_this_machine", lambda _url: False)


@pytest.mark.parametrize(
    "reply",
    [
        completion(reasoning_content=DRAFT),
        completion("", reasoning_content=ANSWER),
        completion(None, reasoning=ANSWER),
        completion([{"type": "thinking", "text": DRAFT}, {"type": "text", "text": ANSWER}]),
    ],
)
def test_the_answer_is_read_wherever_the_server_puts_it(reply):
    with FakeServer(reply) as server:
        assert ask(server) == ["final"]
    assert len(server.bodies) == 1


@pytest.mark.parametrize(
    "first",
    [
        completion("", reasoning=DRAFT),
        Reply({"error": {"message": "This response_format type is unavailable now"}}, 400),
        Reply({"error": "no vocabulary for format"}, 500, (("x-should-retry", "false"),)),
    ],
)
def test_a_schema_that_gets_no_answer_is_left_out(first):
    with FakeServer(first, completion()) as server:
        assert ask(server) == ["final"]
    assert ["response_format" in body for body in server.bodies] == [True, False]


def test_reasoning_alone_is_no_answer():
    assert "only its reasoning" in failure(completion("", reasoning=DRAFT))


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply({"error": "context length of 2048"}, 400), "HTTP 400, context length of 2048"),
        (Reply({"error": {"message": "Insufficient Balance"}}, 402), "402, Insufficient Balance"),
        (Reply({"object": "error", "message": "no such model"}, 404), "404, no such model"),
        (Reply({"detail": [{"msg": "Field required"}]}, 422), "422, Field required"),
        (Reply([{"error": {"message": "key not valid"}}], 403), "403, key not valid"),
        (Reply(b"404 page not found", 404), "404, 404 page not found"),
        (Reply(b"<html>Blocked</html>", 403), "403, Forbidden"),
        (Reply({"error": {"message": "busy"}}, 429, SOON), "429, busy"),
        (Reply({"error": "Unexpected endpoint"}), "failed: Unexpected endpoint"),
        (Reply({"error": {"message": "Provider", "metadata": {"raw": "down"}}}), "Provider: down"),
        (Reply({"choices": [{"error": {"message": "lost"}, "message": {}}]}), "failed: lost"),
        (Reply(b"<!doctype html>"), "not a chat completion"),
        (completion(finish="content_filter"), "content_filter"),
        (completion(None, refusal="I will not"), "refused: I will not"),
    ],
)
def test_a_failure_is_told_in_the_servers_words(reply, cause):
    assert cause in failure(reply)


def test_a_busy_server_is_asked_again():
    with FakeServer(Reply({}, 429, SOON), Reply({}, 503, SOON), completion()) as server:
        assert ask(server) == ["final"]
    assert ["response_format" in body for body in server.bodies] == [True] * 3


def test_nothing_is_sent_again_after_a_stop(monkeypatch):
    job, returned, workers = jobs.Job(), threading.Event(), []

    def stop_instead_of_waiting(*_arguments, **_options):
        workers.append(threading.current_thread())
        job.stop()
        returned.wait(30)

    monkeypatch.setattr("openai.OpenAI._sleep_for_retry", stop_instead_of_waiting)
    with FakeServer(Reply({}, 429, SOON), completion()) as server:
        with pytest.raises(jobs.StoppedError):
            contextvars.copy_context().run(job.run, lambda: ask(server))
        returned.set()
        workers[0].join(30)
    assert len(server.bodies) == 1


def test_lower_request_tokens_is_advised_only_where_it_can_help():
    cut_off = completion("", "length", reasoning="Let me think")
    small, large = failure(cut_off), failure(cut_off, material="word " * 3000)
    assert "context length" in small
    assert ("request_tokens" in small, "request_tokens" in large) == (False, True)


def test_a_request_that_the_server_truncated_does_not_count_as_read():
    long = {"material": "word " * 9000, "request_tokens": 12_000}
    assert "only 4,095 tokens" in failure(completion(tokens_read=4095), **long)
    with FakeServer(completion(tokens_read=5000)) as server:
        assert ask(server, **long) == ["final"]


@pytest.mark.parametrize(("status", "packed"), [(200, False), (200, True), (400, False)])
def test_an_answer_is_held_to_the_limit(status, packed):
    body = b" " * (limits.ANSWER_BYTES + 1)
    headers = (("Content-Encoding", "gzip"),) if packed else ()
    reply = Reply(gzip.compress(body) if packed else body, status, headers)
    assert "larger than 4 MiB" in failure(reply)


def test_headers_meant_for_another_server_are_not_sent(monkeypatch):
    custom = "authorization: Bearer work\nX-Gateway-Key: work\nUser-Agent: work\nHost: work"
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", custom)
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "work")
    monkeypatch.setenv("MY_KEY", "mine")
    with FakeServer(completion()) as server:
        ask(server, key_variable="MY_KEY")
        ask(server)
        ask(server, url=f"http://me:pw@{server.address}/v1")
    keys = [headers["Authorization"] for headers in server.headers]
    assert keys == ["Bearer mine", "Bearer none", "Basic bWU6cHc="]
    assert not any("work" in str(headers) for headers in server.headers)


@pytest.mark.parametrize("key", ["open-sesame", "open-sesame\nmore", "open-sesame。"])
def test_no_message_shows_the_key(monkeypatch, key):
    monkeypatch.setenv("MY_KEY", key)
    assert "sesame" not in failure(Reply({"error": f"{key} is wrong"}, 401), key_variable="MY_KEY")


def test_a_redirect_is_not_followed():
    with FakeServer(completion()) as other:
        assert "HTTP 307" in failure(Reply(b"", 307, (("Location", other.url),)))
    assert other.bodies == []


def test_this_machine_is_known_by_all_its_names():
    local = ["localhost", "LOCALHOST.", "llm.localhost", "127.0.0.2", "[::1]", "0.0.0.0"]
    hosts = [*local, "localhost.example", "192.0.2.1"]
    assert [host for host in hosts if is_on_this_machine(f"http://{host}:80/v1")] == local


def test_a_model_on_this_machine_is_reached_without_the_proxy(monkeypatch):
    with FakeServer(completion()) as server, FakeServer(completion()) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"http://{proxy.address}")
        ask(server)
    assert (len(server.bodies), len(proxy.bodies)) == (1, 0)


def test_another_machine_is_reached_through_the_proxy_unless_exempt(monkeypatch, remote):
    with FakeServer(completion()) as server, FakeServer(completion()) as proxy:
        monkeypatch.setenv("HTTP_PROXY", f"http://{proxy.address}")
        monkeypatch.setenv("ALL_PROXY", f"socks5://{proxy.address}")
        ask(server)
        assert (len(server.bodies), len(proxy.bodies)) == (0, 1)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        ask(server)
        assert (len(server.bodies), len(proxy.bodies)) == (1, 1)


@pytest.mark.parametrize("scheme", ["socks5", "socks4"])
def test_a_proxy_that_cannot_be_used_is_named(monkeypatch, remote, scheme):
    class NotSocks(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(100)
            self.request.sendall(b"What?")

    with socketserver.TCPServer(("127.0.0.1", 0), NotSocks) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://me:sesame@127.0.0.1:{proxy.server_address[1]}")
        message = failure(completion())
        proxy.shutdown()
    assert "ALL_PROXY" in message
    assert "sesame" not in message
