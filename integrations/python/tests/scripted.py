"""A model's part in a conversation with no audio, which runs as fast as the machine can."""

import asyncio

from live import script

# Only a conversation that hangs comes near this.
TIMEOUT_S = 120
NEVER_ANSWERS = object()


class Completions:
    """Stands in for `script.Services`. Each completion is a tool's name, a list of words, or NEVER_ANSWERS."""

    drops_audio = False

    def __init__(self, *completions):
        self._completions = iter(completions)
        self.requests = 0

    async def generate(self):
        self.requests += 1
        completion = next(self._completions, [script.FAREWELL])
        if completion is NEVER_ANSWERS:
            await asyncio.Event().wait()
        return completion


async def until(condition):
    async with asyncio.timeout(TIMEOUT_S):
        while not condition():
            await asyncio.sleep(0.01)
