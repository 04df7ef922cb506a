"""Logs the agent's states, and the tools that are in force in each."""

from collections.abc import Sequence
from typing import Literal, TypedDict

from earwitness._writer import CallWriter

# The state of an agent that has none of its own, from the moment when its tools change.
DEFAULT_STATE = "conversation"


class Tool(TypedDict):
    name: str
    description: str | None


class States:
    def __init__(self, call: CallWriter, tools: Sequence[Tool] = ()) -> None:
        self._call = call
        self._state_id = DEFAULT_STATE
        self._tool_names = {tool["name"] for tool in tools}

    def enter(
        self, state_id: str, tools: Sequence[Tool], at_ms: float, speech: Literal["dynamic", "none"] | None = None
    ) -> None:
        """`speech` is what the state owes on entry, where the framework declares that."""
        self._state_id = state_id
        self._tool_names = {tool["name"] for tool in tools}
        expected_speech = {"kind": speech} if speech else None
        self._call.event("state_enter", at_ms=at_ms, state_id=state_id, expected_speech=expected_speech, tools=tools)

    def offered_to_model(self, tools: Sequence[Tool], at_ms: float) -> None:
        """Tools can be added within a state. It is then entered again, or calls to them would look undeclared."""
        if not all(self.declares(tool["name"]) for tool in tools):
            self.enter(self._state_id, tools, at_ms)

    def declares(self, tool_name: str) -> bool:
        return tool_name in self._tool_names
