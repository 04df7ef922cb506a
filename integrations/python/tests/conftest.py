import json
import os
import subprocess

import pytest

from live import NO_TELEMETRY

# Set before either framework is imported, and inherited by the agents' processes.
os.environ.update(NO_TELEMETRY)


@pytest.fixture
def report():
    """The binary's report on a call's folder."""
    binary = os.environ.get("EARWITNESS_BINARY") or pytest.skip("EARWITNESS_BINARY is not set")

    def report_on(folder):
        output = subprocess.run([binary, "report", folder, "--format", "json"], stdout=subprocess.PIPE, check=True)
        return json.loads(output.stdout)

    return report_on
