#!/usr/bin/env python3
"""Measures how evenly 20 replays at once send their packets, beside 20 callers written with Python's asyncio.

    replay.py target/release/earwitness SCRATCH_DIR

Needs the websockets package. Packets are timed as they reach an agent on loopback, so each figure includes that
agent's own delay. It answers every packet with one of its own, as an agent that sends in real time does.
"""

import asyncio
import base64
import json
import shutil
import statistics
import sys
import time
from collections.abc import Coroutine
from pathlib import Path

from websockets.asyncio.client import ClientConnection, connect
from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed

import calls

CALLS = 20
PACKET_S = 0.02
SILENCE = base64.b64encode(b"\xff" * 160).decode()
PEER_PACKETS = 3000


def lateness_ms(arrivals_s: list[float]) -> list[float]:
    """Against an even grid through the call's promptest packet."""
    offsets_s = [at_s - number * PACKET_S for number, at_s in enumerate(arrivals_s)]
    least_s = min(offsets_s)
    return [(offset_s - least_s) * 1000 for offset_s in offsets_s]


async def row(name: str, command: list[str]) -> None:
    """`command` is given the agent's address as its last argument."""
    late_ms: list[float] = []

    async def answer(socket: ServerConnection) -> None:
        arrivals_s = []
        try:
            async for text in socket:
                at_s, message = time.perf_counter(), json.loads(text)
                if message["event"] == "media":
                    arrivals_s.append(at_s)
                    reply = {"event": "media", "streamSid": message["streamSid"], "media": {"payload": SILENCE}}
                    await socket.send(json.dumps(reply))
        except ConnectionClosed:
            pass
        late_ms.extend(lateness_ms(arrivals_s))

    async with serve(answer, "127.0.0.1", 0, compression=None) as agent:
        port = next(iter(agent.sockets)).getsockname()[1]
        quiet = asyncio.subprocess.DEVNULL
        callers = await asyncio.create_subprocess_exec(*command, f"ws://127.0.0.1:{port}/", stdout=quiet)
        await callers.wait()
    on_time = sum(ms <= PACKET_S * 1000 for ms in late_ms) / len(late_ms)
    p99_ms = statistics.quantiles(late_ms, n=100)[-1]
    print(f"| {name} | {len(late_ms):,} | {on_time:.2%} | {p99_ms:.1f} ms | {max(late_ms):.0f} ms |", flush=True)


async def plain_callers(address: str) -> None:
    async def listen(socket: ClientConnection) -> None:
        async for text in socket:
            base64.b64decode(json.loads(text)["media"]["payload"])

    async def call() -> None:
        async with connect(address, proxy=None, compression=None) as socket:
            listening, began_s = asyncio.create_task(listen(socket)), time.monotonic()
            for number in range(PEER_PACKETS):
                await asyncio.sleep(began_s + number * PACKET_S - time.monotonic())
                await socket.send(json.dumps({"event": "media", "streamSid": "plain", "media": {"payload": SILENCE}}))
        await listening

    await asyncio.gather(*(call() for _ in range(CALLS)))


async def compare(binary: str, scratch: Path) -> None:
    first, out = calls.call(scratch / "replay-first", 1).parent, scratch / "replay-after"
    shutil.rmtree(out, ignore_errors=True)
    print("| Caller | Packets | Within 20 ms | 99th percentile | Latest |\n|---|---|---|---|---|")
    # With twice as many calls as places, the first calls are saved and judged while the others are live.
    many = ["--jobs", str(CALLS), "--repeat", str(2 * CALLS)]
    await row("earwitness", [binary, "replay", str(first), "--out", str(out), *many, "--to"])
    await row("asyncio, with no turn-taking or recording", [sys.executable, __file__])


def work_for(arguments: list[str]) -> Coroutine[None, None, None]:
    """With only an address, this program is the peer."""
    return plain_callers(arguments[0]) if len(arguments) == 1 else compare(arguments[0], Path(arguments[1]).resolve())


if __name__ == "__main__":
    asyncio.run(work_for(sys.argv[1:]))
