"""A real Pipecat agent fails the replay of its own failing call, and passes it once mended."""

import asyncio
import os
import re

import pytest

from calls import events, findings
from live import script
from live.carrier import place_call, running_agent
from live.script import Fault

# Each fault, with its finding and the agent that is mended of it.
FAULTS = {
    Fault.TTS_NONE: ("MODEL_GENERATED_BUT_NOT_SENT", Fault.NONE),
    Fault.NO_YIELD: ("AGENT_DID_NOT_YIELD", Fault.NONE),
    Fault.TOOL_ERROR: ("CLAIM_WITHOUT_ACTION", Fault.TOOL_ERROR_ADMITTED),
}
# A loaded machine gives true dropouts and delays.
OF_A_BUSY_MACHINE = "DEAD_AIR,CHOPPY_AUDIO,REPLY_CUT_OFF"


async def replay(binary, first, fault, root):
    """Returns the exit code and the output of a replay against an agent with this fault."""
    async with running_agent("pipecat", fault, root / "agent") as (_, address):
        process = await asyncio.create_subprocess_exec(
            *[binary, "replay", first, "--to", address, "--out", root / "after", "--agent-logs", root / "agent"],
            *["--allow", OF_A_BUSY_MACHINE],
            stdout=asyncio.subprocess.PIPE,
        )
        output, _ = await process.communicate()
    return process.returncode, output.decode()


@pytest.fixture(scope="module")
def replays(tmp_path_factory):
    binary = os.environ.get("EARWITNESS_BINARY") or pytest.skip("EARWITNESS_BINARY is not set")

    async def before_and_after(fault):
        root = tmp_path_factory.mktemp(fault)
        first = await place_call("pipecat", fault, root / "first")
        return [await replay(binary, first, agent, root) for agent in (fault, FAULTS[fault][1])]

    async def all_faults():
        return await asyncio.gather(*map(before_and_after, FAULTS))

    return dict(zip(FAULTS, asyncio.run(all_faults()), strict=True))


@pytest.mark.parametrize("fault", FAULTS)
def test_the_faulty_agent_fails_and_the_mended_one_passes(replays, fault):
    (faulty_exit, faulty), (mended_exit, mended) = replays[fault]
    code = FAULTS[fault][0]
    assert faulty_exit == 1 and re.search(f"still there +{code}", faulty), faulty
    assert mended_exit == 0 and re.search(f"gone +{code}", mended), mended


def test_the_agents_log_joins_the_carriers_recording(replays, report, tmp_path_factory):
    [(_, output), _] = replays[Fault.TOOL_ERROR]
    folder = tmp_path_factory.getbasetemp() / re.search("saved in (.*)", output)[1]
    [start], [tool] = events(folder, "call_start"), events(folder, "tool_call")
    assert re.fullmatch("CA[0-9a-f]{32}", start["session_id"]) and start["recording"]["tap"] == "carrier"
    assert tool["name"] == script.TOOL and findings(report(folder), "CLAIM_WITHOUT_ACTION")
