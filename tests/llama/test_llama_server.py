"""The judge against a real llama-server, with a model so small that only the protocol can be tested."""

import json
import os
import shutil
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import pytest

BINARY = os.environ["EARWITNESS_BINARY"]
DEMO_CALL = Path(__file__).resolve().parents[2] / "assets/demo/healthy"
KEY = "test-key"
# These are the ways in which an answer can be well formed and still of no use.
UNUSABLE = ("quoted", "cut off")


@contextmanager
def server(context_tokens):
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        port = spare.getsockname()[1]
    flags = ["--host", "127.0.0.1", "--port", str(port), "--ctx-size", str(context_tokens), "--parallel", "1"]
    command = ["llama-server", "--model", os.environ["EARWITNESS_TEST_GGUF"], "--api-key", KEY, *flags]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while not is_ready(port):
                assert process.poll() is None, "llama-server did not start"
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def is_ready(port):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        return opener.open(f"http://127.0.0.1:{port}/health").status == 200
    except OSError:
        return False


@pytest.fixture
def call(tmp_path):
    return shutil.copytree(DEMO_CALL, tmp_path / "call")


def judge(call, url, key=KEY):
    command = [BINARY, "judge", call, "--url", url, "--model", "smol", "--answer-tokens", "400", "--no-cache"]
    environment = {**os.environ, "EARWITNESS_JUDGE_KEY": key}
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


def judged_by(call):
    report = subprocess.run([BINARY, "report", call, "--format", "json", "--no-cache"], capture_output=True, check=True)
    return json.loads(report.stdout)["summary"]["judge"]["model"]


def test_the_server_takes_the_request_and_holds_the_model_to_its_schema(call):
    with server(4096) as url:
        refused = judge(call, url, key="wrong")
        run = judge(call, url)
    assert refused.returncode == 2 and "HTTP 401" in refused.stderr
    if run.returncode == 0:
        assert judged_by(call) == "smol"
    else:
        assert any(words in run.stderr for words in UNUSABLE), run.stderr
        assert judged_by(call) is None


def test_a_context_that_is_too_small_is_named_and_passes_nothing(call):
    with server(1024) as url:
        run = judge(call, url)
    assert run.returncode == 2 and "a larger context" in run.stderr, run.stderr
    assert judged_by(call) is None
