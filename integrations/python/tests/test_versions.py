"""On a release that it cannot follow, a recorder leaves the agent alone and says so in the log."""

import subprocess
import sys
from importlib import metadata
from pathlib import Path
from unittest import mock

import pytest

import earwitness.livekit
import earwitness.pipecat
from calls import findings, finish, recorder_errors
from earwitness._versions import OLDEST


@pytest.mark.parametrize(("recorder", "release"), [(earwitness.pipecat, "1.9.0"), (earwitness.livekit, "1.7.10rc1")])
def test_a_release_that_is_too_old_is_not_touched(tmp_path, monkeypatch, report, recorder, release):
    monkeypatch.setattr(metadata, "version", lambda _package: release)
    host = mock.MagicMock(**{"params.audio_out_sample_rate": 8000})
    folder = finish(recorder.record(host, tmp_path))
    assert not host.method_calls
    [reason] = recorder_errors(folder)
    assert f"{release} is too old" in reason
    assert findings(report(folder), "LOG_DAMAGED")


@pytest.mark.parametrize("framework", ["pipecat", "livekit"])
def test_a_framework_that_lacks_a_module_stops_neither_the_import_nor_the_agent(tmp_path, framework):
    agent = f"import sys; sys.modules['{framework}'] = None; from earwitness.{framework} import *; record(None, '.')"
    subprocess.run([sys.executable, "-c", agent], cwd=tmp_path, check=True, capture_output=True)
    [folder] = tmp_path.iterdir()
    [reason] = recorder_errors(folder)
    assert "ModuleNotFoundError" in reason


def test_the_oldest_releases_accepted_are_the_oldest_tested():
    pins = (Path(__file__).parent / "requirements/oldest.txt").read_text().replace("[google,websocket]", "").split()
    assert {f"{package}=={release}" for package, release in OLDEST.items()} <= set(pins)
