"""Real-time calls through the real frameworks, with scripted services and a carrier on loopback.

To keep a call and look at it, run this from `integrations/python/tests`:

    python -m live pipecat tts-none /tmp/calls
"""

import os

from live import stand_ins

# Both come before either framework is imported.
os.environ.update(ORT_DISABLE_TELEMETRY="1", OTEL_SDK_DISABLED="true", no_proxy="127.0.0.1")
stand_ins.install()
