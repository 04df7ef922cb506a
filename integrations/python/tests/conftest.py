import json
import os
import subprocess

import pytest

import live  # noqa: F401 (It prepares the process for the frameworks.)


@pytest.fixture
def report():
    """The binary's report on a call's folder."""
    binary = os.environ.get("EARWITNESS_BINARY") or pytest.skip("EARWITNESS_BINARY is not set")

    def report_on(folder):
        output = subprocess.run([binary, "report", folder, "--format", "json"], stdout=subprocess.PIPE, check=True)
        return json.loads(output.stdout)

    return report_on
