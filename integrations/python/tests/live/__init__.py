"""Real-time calls through the real frameworks, with scripted services and a carrier on loopback.

To keep a call and look at it, run this from `integrations/python/tests`:

    python -m live pipecat tts-none /tmp/calls
"""

NO_TELEMETRY = {"ORT_DISABLE_TELEMETRY": "1", "OTEL_SDK_DISABLED": "true"}
