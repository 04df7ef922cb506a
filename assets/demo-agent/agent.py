"""The bakery's agent, for earwitness's tutorial. It has the fault of the demo call `false-claim`.

It answers a Twilio media stream and logs each call under ./calls. It has no recogniser and no model:
each time that the caller stops, it takes the next step of one script.

    pip install websockets
    python agent.py PORT
"""

import base64
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from websockets.sync.server import ServerConnection, serve

VOICE = Path(__file__).parent / "voice"
# A phone line carries 8,000 samples of mu-law a second, one byte each.
BYTES_PER_MS = 8
# Longer than the pause between two sentences.
END_OF_TURN_MS = 600
# In mu-law a byte's low seven bits fall as the sound gets louder. This is about -35 dBFS.
LOUD_BELOW = 0x58


def script(call: "Call") -> Iterator[None]:
    """Each `yield` waits until the caller has spoken and stopped."""
    call.say("greeting")
    yield
    call.use_tool("find_order", {"name": "Simon Carter"})
    call.say("shall_i_cancel")
    yield
    result = call.use_tool("cancel_order", {"order": "J-2013"})
    call.say("cancelled" if result else "not_cancelled")
    yield
    call.say("goodbye")


TOOL_RESULTS: dict[str, dict[str, Any]] = {
    "find_order": {"success": True, "order": "J-2013", "item": "carrot cake", "status": "open"},
    "cancel_order": {"success": False, "message": "The kitchen has started on this order."},
}


class Call:
    """One call. Its clock is the amount of the caller's audio that has arrived."""

    def __init__(self, socket: ServerConnection, stream_sid: str, log_file: TextIO) -> None:
        self.socket = socket
        self.stream_sid = stream_sid
        self.log_file = log_file
        self.now_ms = 0
        self.last_loud_ms: int | None = None

    def log(self, event: str, **keys: object) -> None:
        print(json.dumps({"t_ms": self.now_ms, "event": event, **keys}), file=self.log_file, flush=True)

    def say(self, line: str) -> None:
        audio = (VOICE / f"{line}.ulaw").read_bytes()
        self.log("model_output", text=json.loads((VOICE / "lines.json").read_text())[line])
        media = {"payload": base64.b64encode(audio).decode()}
        self.socket.send(json.dumps({"event": "media", "streamSid": self.stream_sid, "media": media}))
        self.log("audio_pushed", duration_ms=len(audio) // BYTES_PER_MS)

    def use_tool(self, name: str, arguments: dict[str, str]) -> dict[str, Any]:
        self.log("tool_call", id=name, name=name, arguments=arguments)
        self.log("tool_result", id=name, result=TOOL_RESULTS[name])
        return TOOL_RESULTS[name]

    def hear(self, audio: bytes) -> bool:
        """Takes a packet of the caller's audio, and says whether it ends their turn."""
        self.now_ms += len(audio) // BYTES_PER_MS
        if any(byte & 0x7F < LOUD_BELOW for byte in audio):
            self.last_loud_ms = self.now_ms
        if self.last_loud_ms is None or self.now_ms - self.last_loud_ms < END_OF_TURN_MS:
            return False
        self.last_loud_ms = None
        return True


def answer(socket: ServerConnection) -> None:
    messages = (json.loads(text) for text in socket)
    start = next(message["start"] for message in messages if message["event"] == "start")
    folder = Path("calls") / Path(start["callSid"]).name
    folder.mkdir(parents=True)
    with (folder / "events.jsonl").open("w") as log_file:
        call = Call(socket, start["streamSid"], log_file)
        # `earwitness replay` finds this log by the carrier's id for the call.
        call.log("call_start", session_id=start["callSid"])
        steps = script(call)
        next(steps)
        try:
            for message in messages:
                if message["event"] == "media" and call.hear(base64.b64decode(message["media"]["payload"])):
                    next(steps, None)
        finally:
            call.log("call_end", by="caller")


if __name__ == "__main__":
    if len(sys.argv) != 2 or not sys.argv[1].isdigit():
        sys.exit("usage: python agent.py PORT")
    with serve(answer, "127.0.0.1", int(sys.argv[1])) as server:
        print(f"The agent is listening at ws://127.0.0.1:{sys.argv[1]}", flush=True)
        try:
            server.serve_forever()
        except KeyboardInterrupt:
            print("\nThe agent has stopped.")
