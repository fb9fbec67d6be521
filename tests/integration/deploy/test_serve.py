"""The server over real HTTP on loopback, and its page in a real browser."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest
import uvicorn
from browser import needs_browser, overflows, phone
from places import ROOT
from playwright.sync_api import expect
from prometheus_client.parser import text_string_to_metric_families
from tiny import sample_text

import comix_pl
from comix_pl.deploy import server as serving

SENTIMENT = ROOT / "tests/fixtures/format-2/sentiment"
TEXTS = sample_text()[:64]


@contextmanager
def started(model, **variables):
    """The command, in a process of its own."""
    command = [sys.executable, "-m", "comix_pl.cli", "serve", str(model), "--port=0"]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=os.environ | variables, **options) as server:
        try:
            url = server.stdout.readline().split()[-1]
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
                yield server, client
        finally:
            server.kill()


@contextmanager
def threaded(model, token=None, threshold=None):
    """The app of a model that a test has changed."""
    server = uvicorn.Server(
        uvicorn.Config(serving.make_app(model, token, None, 32, threshold), log_config=None)
    )
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        try:
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="module")
def linear(tmp_path_factory):
    """A classifier that starts at once, since it needs no torch."""
    folder = tmp_path_factory.mktemp("linear")
    given = {"task": "sentiment", "data": "sample", "runs": folder, "data_dir": folder}
    return comix_pl.train(chain="linear", **given)


def test_clients_at_once_share_batches_and_each_gets_its_own_answer(monkeypatch):
    model, sizes = comix_pl.load(SENTIMENT), []
    expected, answers = model.answers(TEXTS), model.answers
    monkeypatch.setattr(model, "answers", lambda t, **k: sizes.append(len(t)) or answers(t, **k))
    with threaded(model) as client, ThreadPoolExecutor(32) as pool:
        posts = pool.map(lambda text: client.post("/predict", json={"inputs": [text]}), TEXTS)
        for own, found in zip(expected, (post.json() for post in posts), strict=True):
            assert found["predictions"] == [own["prediction"]]
            assert found["details"] == [{"confidence": pytest.approx(own["confidence"], abs=2e-4)}]
        long = client.post("/predict", json={"inputs": ["ok " * 3000, ""]}).json()
        assert [own.get("cut") for own in long["details"]] == [True, None]
        assert client.post("/predict", json={"inputs": []}).json()["predictions"] == []
    assert max(sizes[:-1]) > 1


def test_bad_input_is_told_why_and_no_text_is_logged(linear):
    as_json = {"Content-Type": "application/json"}
    with started(linear.folder) as (server, client):
        for body, status, reason in [
            (b'{"inputs": ["secret"', 422, "JSON"),
            (b'{"inputs": "secret"}', 422, "inputs: Input should be a valid list"),
            (b'{"inputs": ["secret", 5]}', 422, "inputs[1]: Input should be a valid string"),
            (b'{"inputs": ["secret \\ud800"]}', 422, "inputs[0]"),
            (b'{"texts": ["secret"]}', 422, "Field required"),
            (b'{"inputs": ["\xff"]}', 400, "body"),
            (json.dumps({"inputs": ["secret"] * 257}), 413, "at most 256"),
            (json.dumps({"inputs": ["secret" * 4000]}), 413, "at most 20000"),
            (b" " * (serving.MOST_BYTES + 1), 413, "Too Large"),
            (iter([b" " * serving.MOST_BYTES, b" "]), 413, "Too Large"),
        ]:
            response = client.post("/predict?secret", content=body, headers=as_json)
            assert (response.status_code, reason in response.text) == (status, True), response.text
        assert client.post("/predict", content=b'{"inputs": ["a"]}').status_code == 415
        assert client.get("/health", headers={"Host": "elsewhere.test"}).status_code == 400
        assert client.get("/health").json() == {"status": "ok", "model": linear.run.id}
        assert (
            "inputs"
            in client.get("/openapi.json").json()["components"]["schemas"]["Inputs"]["required"]
        )
        assert client.post("/predict", json={"inputs": ["secret"]}).status_code == 200
        server.terminate()
        assert "secret" not in server.stdout.read()


def test_a_failure_and_a_full_queue_are_answered_without_the_text(linear, monkeypatch, caplog):
    with threaded(linear) as client:
        with monkeypatch.context() as patch:
            patch.setattr(linear, "answers", lambda texts, **_: int(texts[0]))
            assert client.post("/predict", json={"inputs": ["secret"]}).status_code == 500
        monkeypatch.setattr(serving, "MOST_WAITING", 1)
        assert client.post("/predict", json={"inputs": ["a", "b"]}).status_code == 503
        assert client.post("/predict", json={"inputs": ["a"]}).status_code == 200
    assert "ValueError" in caplog.text
    assert "secret" not in caplog.text


def test_a_token_is_needed_beyond_loopback_and_then_for_every_prediction(
    linear, comix, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.delenv("COMIX_TOKEN", raising=False)
        patch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it listened"))
        assert "set COMIX_TOKEN" in comix("serve", linear.folder, "--host=0.0.0.0").err
    with started(linear.folder, COMIX_TOKEN="sesame") as (_, client):
        for token, status in {"": 401, "Bearer other": 401, "Bearer sesame": 200}.items():
            headers = {"Authorization": token} if token else {}
            assert (
                client.post("/predict", json={"inputs": ["a"]}, headers=headers).status_code
                == status
            )
        assert client.get("/health").status_code == 200
        assert (
            "cannot listen" in comix("serve", linear.folder, f"--port={client.base_url.port}").err
        )


def test_sigterm_finishes_a_request_that_has_begun(linear):
    body = json.dumps({"inputs": TEXTS}).encode()
    with started(linear.folder) as (server, client):
        address = "127.0.0.1", client.base_url.port
        with socket.create_connection(address) as connection, connection.makefile("rb") as reply:
            head = "POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            head += f"Expect: 100-continue\r\nContent-Length: {len(body)}\r\n\r\n"
            connection.sendall(head.encode())
            assert b"100 Continue" in reply.readline()
            server.terminate()
            with pytest.raises(httpx.TransportError):
                while True:  # until it takes no more
                    client.get("/health")
            connection.sendall(body)
            found = json.loads(reply.read().rpartition(b"\r\n\r\n")[2])
        assert found["predictions"] == linear.predict(TEXTS)
        assert server.wait(60) == -signal.SIGTERM


def test_a_stalled_client_does_not_keep_the_server_from_ending(linear, monkeypatch):
    monkeypatch.setattr(serving, "PATIENCE", 0.2)
    head = "POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    with threaded(linear) as client:
        connection = socket.create_connection(("127.0.0.1", client.base_url.port))
        connection.sendall(f"{head}Content-Length: 50\r\n\r\n{{".encode())
        assert client.get("/health").status_code == 200
    with connection, connection.makefile("rb") as reply:
        assert b" 408 " in reply.readline()


def test_a_large_request_takes_turns_with_a_small_one(linear, monkeypatch):
    batches, answers, is_waiting = [], linear.answers, threading.Event()
    in_turns = serving.in_turns

    def noting(texts, **options):
        batches.append(texts)
        if len(batches) == 2:  # the large request's first turn
            small.append(pool.submit(client.post, "/predict", json={"inputs": ["small"]}))
            assert is_waiting.wait(60)
        return answers(texts, **options)

    def arriving(batcher, inputs, *rest):
        if inputs == ["small"]:
            is_waiting.set()
        return in_turns(batcher, inputs, *rest)

    monkeypatch.setattr(linear, "answers", noting)
    monkeypatch.setattr(serving, "in_turns", arriving)
    large, small = [f"{n} " + "lamba " * 500 for n in range(256)], []
    with threaded(linear) as client, ThreadPoolExecutor(1) as pool:
        assert len(client.post("/predict", json={"inputs": large}).json()["predictions"]) == 256
        assert small[0].result().status_code == 200
    assert "small" in batches[2] and len(batches[1]) == 1


def test_a_long_text_is_served_as_it_is_predicted():
    model = comix_pl.load(ROOT / "tests/fixtures/format-1/translation")
    texts = ["  " + "Where is my phone? It costs 500.\n\n- Call me.  " * 14, "Sit here."]
    with threaded(model) as client:
        served = client.post("/predict", json={"inputs": texts}).json()
    pairs = zip(served["predictions"], served["details"], strict=True)
    assert [{"prediction": text} | details for text, details in pairs] == model.answers(texts)


def test_tokens_count_towards_a_text_s_length():
    model = comix_pl.load(ROOT / "tests/fixtures/format-1/ner")
    with threaded(model) as client:
        for count, status in (5, 200), (7000, 413):
            assert client.post("/predict", json={"inputs": [["ab"] * count]}).status_code == status


def test_metrics_count_what_was_served_and_hold_no_text(linear):
    texts = ["khana bahut accha tha", "service bahut kharab thi", "secret zzz"]
    sure = sorted(answer["confidence"] for answer in linear.answers(texts))[1] - 1e-3
    with threaded(linear, "sesame", threshold=sure) as client:
        assert client.get("/metrics").status_code == 401
        assert client.post("/predict", json={"inputs": texts}).status_code == 401
        client.headers["Authorization"] = "Bearer sesame"
        assert client.post("/predict", json={"inputs": texts}).json()["model"] == linear.run.id
        text = client.get("/metrics").text
    values = {
        (sample.name.removeprefix("comix_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    expected = {
        ("requests_total", "200"): 1,
        ("requests_total", "401"): 1,
        ("request_seconds_count",): 2,
        ("inputs_total",): 3,
        ("abstentions_total",): 1,
        ("waiting_inputs",): 0,
        ("predictions_total", "positive"): 1,
        ("predictions_total", "negative"): 1,
        ("predictions_total", "neutral"): 0,
        ("model_info", linear.run.id, "sentiment"): 1,
    }
    assert expected.items() <= values.items()
    assert "secret" not in text


@needs_browser
def test_the_page_marks_entities_as_text_and_says_what_to_do():
    markup = "<img/src=x/onerror=document.title='run'>"
    rows = [
        {"tokens": ["😀", "dekho", f"{markup}{n}", str(n)], "tags": ["O", "O", "B-<B>X", "O"]}
        for n in range(40)
    ]
    model = comix_pl.train(task="ner", data=rows, chain="linear")
    with phone() as page:
        predict = page.get_by_role("button", name="Predict").click
        with threaded(model, "sesame") as client:
            page.goto(str(client.base_url))
            page.get_by_label("text").fill(f"😀 dekho {markup}1 1")
            page.get_by_label("token").fill("wrong")
            predict()
            expect(page.get_by_role("alert")).to_contain_text("COMIX_TOKEN", timeout=30_000)
            page.get_by_label("token").fill("sesame")
            predict()
            expect(page.locator("mark")).to_have_text(f"{markup}1<B>X", timeout=30_000)
            assert (page.locator("img, b").count(), page.title()) == (0, "comix-pl: ner")
            assert not overflows(page)
            page.get_by_label("text").fill("another text")
            expect(page.locator("#prediction")).to_be_empty()
        predict()
        expect(page.get_by_role("alert")).to_contain_text("Start it again", timeout=30_000)


@needs_browser
def test_the_page_keeps_a_translation_s_lines():
    model = comix_pl.load(ROOT / "tests/fixtures/format-1/translation")
    with phone() as page, threaded(model) as client:
        page.goto(str(client.base_url))
        page.get_by_label("source").fill("1.\n\n2.")
        page.get_by_role("button", name="Predict").click()
        expect(page.locator("#prediction")).not_to_be_empty(timeout=30_000)
        assert page.locator("#prediction").inner_text() == "1.\n\n2."
