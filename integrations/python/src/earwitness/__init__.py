"""Records a voice agent's calls for earwitness: an event log and a two-channel recording, in a folder for each call.

Use `earwitness.pipecat.record` or `earwitness.livekit.record` with those frameworks, and `CallWriter` with any other.
"""

from earwitness._writer import CallWriter

__all__ = ["CallWriter"]
